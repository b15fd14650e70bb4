package io.zonewarden.cluster.domains;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.InfraCluster;

/** When a Cluster takes its InfraCluster's domains. This is Cluster API's own rule: under any other, we would fight. */
final class DomainSync {
    private DomainSync() {}

    static boolean isDue(Cluster cluster, InfraCluster source) {
        return !cluster.paused()
                && !source.deleting()
                && (source.provisioned() || cluster.infrastructureProvisioned())
                && !cluster.domains().equals(source.domains());
    }
}
