/** The commands cordon, drain and uncordon. */
@NullMarked
package io.zonewarden.cli.cordon;

import org.jspecify.annotations.NullMarked;
