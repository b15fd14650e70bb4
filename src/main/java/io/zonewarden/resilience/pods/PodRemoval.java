package io.zonewarden.resilience.pods;

import io.zonewarden.resilience.workloads.Pod;

/** One pod that is to go, so that its controller creates another elsewhere. */
record PodRemoval(Pod pod, Way way) {
    enum Way {
        /** From a dead Node, as Kubernetes itself would later. No budget applies, since it serves nobody. */
        DELETE,
        /** Its Node is known to be off or gone, so nothing waits for its kubelet. */
        FORCE_DELETE,
        /** From a live Node, within its budget. */
        EVICT,
        /** A budget that is broken already would keep a pod that serves nobody, and has no data. It is deleted then. */
        EVICT_UNREADY
    }
}
