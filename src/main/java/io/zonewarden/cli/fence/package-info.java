/** The command {@code fence}. */
@NullMarked
package io.zonewarden.cli.fence;

import org.jspecify.annotations.NullMarked;
