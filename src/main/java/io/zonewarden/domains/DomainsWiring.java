package io.zonewarden.domains;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

@Singleton
class DomainsWiring {
    void reconcile(@Observes StartupEvent event, Manager manager, Fleet fleet, ProviderKinds kinds, Events events) {
        DomainReconciler reconciler = new DomainReconciler(manager, fleet.clusters(), kinds, events);
        fleet.clusters().cache().listen((key, before, after) -> manager.enqueue(reconciler, key));
        manager.register(reconciler);
        manager.every(Duration.ofSeconds(10), () -> {
            if (!manager.reconciling()) {
                reconciler.rest();
            }
        });
    }
}
