/** The command health. */
@NullMarked
package io.zonewarden.cli.health;

import org.jspecify.annotations.NullMarked;
