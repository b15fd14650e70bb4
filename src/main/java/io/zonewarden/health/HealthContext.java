package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.snapshot.CachedSnapshots;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the reconcilers of back-offs and of the condition both depend on.
 *
 * @param observations empty for a workload cluster whose first look is still to come
 */
record HealthContext(
        KubeApi api,
        CachedSnapshots snapshots,
        Function<Cluster, Optional<NodeObservation>> observations,
        Events events,
        HealthMetrics metrics,
        HealthSettings settings) {

    static boolean isChecked(Cluster cluster) {
        return !cluster.paused() && !cluster.deleting();
    }
}
