/** The command plan. */
@NullMarked
package io.zonewarden.cli.plan;

import org.jspecify.annotations.NullMarked;
