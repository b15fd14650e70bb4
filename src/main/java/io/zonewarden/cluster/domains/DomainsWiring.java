package io.zonewarden.cluster.domains;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
public class DomainsWiring {
    public void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters cached,
            LiveClusters live,
            ProviderKinds kinds,
            EventRecorder events,
            Clock clock) {
        manager.register(new DomainReconciler(manager, cached.clusterApi().clusters(), kinds, events, clock));
        manager.register(new VanishedDomainReconciler(cached, live.records(), events));
    }
}
