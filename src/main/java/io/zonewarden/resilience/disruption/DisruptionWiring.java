package io.zonewarden.resilience.disruption;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;

@Singleton
public class DisruptionWiring {
    @Produces
    @Singleton
    public ClusterLock lock() {
        return new ClusterLock();
    }

    public void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters cached,
            LiveClusters live,
            ProviderKinds providerKinds,
            EventRecorder events,
            ClusterLock lock,
            MeterRegistry registry) {
        manager.register(new DisruptionReconciler(
                cached,
                live,
                new ReplacementCheck(live, providerKinds),
                lock,
                new DisruptionReports(events, registry)));
    }
}
