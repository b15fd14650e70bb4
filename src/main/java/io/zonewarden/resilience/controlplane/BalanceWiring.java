package io.zonewarden.resilience.controlplane;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

@Singleton
public class BalanceWiring {
    public void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters clusters,
            LiveClusters live,
            EventRecorder events) {
        manager.register(new BalanceReconciler(clusters, live, events));
    }
}
