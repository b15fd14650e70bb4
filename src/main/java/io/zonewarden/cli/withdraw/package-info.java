/** Takes all that we put on other people's objects off again, with no service running. */
@NullMarked
package io.zonewarden.cli.withdraw;

import org.jspecify.annotations.NullMarked;
