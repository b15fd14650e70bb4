/** Evens out a pool by deleting one worker at a time, which its MachineSet then replaces. */
@NullMarked
package io.zonewarden.placement.rebalance;

import org.jspecify.annotations.NullMarked;
