package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Fleet;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.KubeApi;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Function;

/**
 * What both reconcilers work with.
 *
 * @param sights empty for a workload cluster whose first look is still to come
 */
record Surroundings(
        KubeApi api,
        Fleet fleet,
        Function<Cluster, Optional<Sight>> sights,
        Events events,
        HealthMetrics metrics,
        HealthSettings settings,
        Clock clock) {

    static boolean isChecked(Cluster cluster) {
        return !cluster.paused() && !cluster.deleting();
    }
}
