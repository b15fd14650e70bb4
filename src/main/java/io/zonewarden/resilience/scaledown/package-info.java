/** Steers Cluster API's scale-down, by marking the Machines whose removal keeps a pool even. */
@NullMarked
package io.zonewarden.resilience.scaledown;

import org.jspecify.annotations.NullMarked;
