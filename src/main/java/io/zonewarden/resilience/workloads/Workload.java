package io.zonewarden.resilience.workloads;

import java.util.List;

/**
 * An application's pods.
 *
 * @param desired a Deployment's or a StatefulSet's replicas; for any other kind, as many pods as it has
 * @param ready those that serve: Ready, on a Node that is, and not being deleted
 */
public record Workload(WorkloadName name, int desired, int ready, List<Pod> pods) {
    public boolean isShort() {
        return ready < desired;
    }
}
