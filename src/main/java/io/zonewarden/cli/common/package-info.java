/** The options and the output that commands share. */
@NullMarked
package io.zonewarden.cli.common;

import org.jspecify.annotations.NullMarked;
