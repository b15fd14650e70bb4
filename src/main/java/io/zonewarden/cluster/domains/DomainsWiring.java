package io.zonewarden.cluster.domains;

import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Clock;

@Singleton
class DomainsWiring {
    void reconcile(
            @Observes StartupEvent event,
            Manager manager,
            ClusterApiCache clusterApi,
            ProviderKinds kinds,
            EventRecorder events,
            Clock clock) {
        manager.register(new DomainReconciler(manager, clusterApi.clusters(), kinds, events, clock));
    }

    void rememberVanished(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters clusters,
            EventRecorder events,
            Environment environment) {
        manager.register(new VanishedDomainReconciler(
                manager.api(), manager.namespace(), clusters, events, VanishedDomains.gracePeriod(environment)));
    }
}
