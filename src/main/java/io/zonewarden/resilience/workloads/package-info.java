/** A workload cluster as records, the way to reach it, and the one judgement of whether a pod can run elsewhere. */
@NullMarked
package io.zonewarden.resilience.workloads;

import org.jspecify.annotations.NullMarked;
