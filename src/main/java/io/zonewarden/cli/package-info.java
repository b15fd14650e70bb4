/** The entry point. Each command has a package below this one. */
@NullMarked
package io.zonewarden.cli;

import org.jspecify.annotations.NullMarked;
