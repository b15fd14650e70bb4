package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.TenantMemory;

/** A workload cluster's API for one visit, and what we may keep of its answers. */
public record WorkloadConnection(KubeApi api, TenantMemory.Allowance memory) {

    /** For a report only: in an outage, an API server's cache may be far behind. */
    public WorkloadConnection fromServerCache() {
        return new WorkloadConnection(api.fromServerCache(), memory);
    }
}
