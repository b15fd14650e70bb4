/** The command status. */
@NullMarked
package io.zonewarden.cli.status;

import org.jspecify.annotations.NullMarked;
