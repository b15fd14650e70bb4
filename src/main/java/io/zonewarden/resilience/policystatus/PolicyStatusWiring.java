package io.zonewarden.resilience.policystatus;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class PolicyStatusWiring {
    void reconcile(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters clusters,
            LiveClusters live,
            EventRecorder events,
            Clock clock) {
        SecretAccess secrets = new SecretAccess(manager.api(), clock);
        PlacementPolicyReconciler.register(manager, clusters, secrets, clock);
        manager.register(new FleetPolicyReconciler(manager.api(), clusters, secrets, clock));
        manager.register(new CordonEvents(clusters, live.records(), events));
    }
}
