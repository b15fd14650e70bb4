/** The command {@code drill}. */
@NullMarked
package io.zonewarden.cli.drill;

import org.jspecify.annotations.NullMarked;
