package io.zonewarden.domains;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.Environment;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import io.zonewarden.snapshot.CachedSnapshots;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class DomainsWiring {
    void reconcile(
            @Observes StartupEvent event,
            Manager manager,
            Fleet fleet,
            ProviderKinds kinds,
            Events events,
            Clock clock) {
        manager.register(new DomainReconciler(manager, fleet.clusters(), kinds, events, clock));
    }

    void rememberVanished(
            @Observes StartupEvent event,
            Manager manager,
            CachedSnapshots snapshots,
            Events events,
            Environment environment) {
        manager.register(new VanishedDomainReconciler(
                manager.api(), manager.namespace(), snapshots, events, VanishedDomains.gracePeriod(environment)));
    }
}
