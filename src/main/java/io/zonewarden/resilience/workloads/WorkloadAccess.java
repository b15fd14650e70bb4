package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.json.Key;
import java.util.function.Function;

/** The way into a Cluster's workload cluster. */
public interface WorkloadAccess {
    /** @throws WorkloadUnreachableException if there is no usable kubeconfig. The work's own failures pass through */
    <T> T visit(Key cluster, Function<WorkloadConnection, T> work);
}
