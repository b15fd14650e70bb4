/** Evens out a control plane, through its own provider's rollout. */
@NullMarked
package io.zonewarden.resilience.controlplane;

import org.jspecify.annotations.NullMarked;
