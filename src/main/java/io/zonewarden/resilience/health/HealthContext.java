package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.kube.KubeApi;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the reconcilers of back-offs and of the condition both depend on.
 *
 * @param observations empty for a workload cluster whose first look is still to come
 */
record HealthContext(
        KubeApi api,
        CachedClusters clusters,
        Function<Cluster, Optional<NodeObservation>> observations,
        EventRecorder events,
        HealthMetrics metrics,
        Settings settings) {

    static boolean isChecked(Cluster cluster) {
        return !cluster.paused() && !cluster.deleting();
    }
}
