/** The commands and their output. */
@NullMarked
package io.zonewarden.cli;

import org.jspecify.annotations.NullMarked;
