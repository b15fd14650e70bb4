/** The commands {@code outages} and {@code outages end}. */
@NullMarked
package io.zonewarden.cli.outages;

import org.jspecify.annotations.NullMarked;
