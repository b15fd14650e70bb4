package io.zonewarden.policystatus;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import io.zonewarden.snapshot.CachedSnapshots;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class PolicyStatusWiring {
    void reconcile(
            @Observes StartupEvent event, Manager manager, CachedSnapshots snapshots, Events events, Clock clock) {
        PlacementPolicyReconciler.register(manager, snapshots, clock);
        manager.register(new FleetPolicyReconciler(manager.api(), snapshots, clock));
        manager.register(new CordonEvents(manager.api(), manager.namespace(), snapshots, events));
    }
}
