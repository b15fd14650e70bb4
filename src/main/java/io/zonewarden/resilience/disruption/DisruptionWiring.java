package io.zonewarden.resilience.disruption;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.Pins;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;

@Singleton
class DisruptionWiring {
    void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedClusters cached,
            LiveClusters live,
            ProviderKinds providerKinds,
            EventRecorder events,
            ClusterLock lock,
            Environment environment,
            MeterRegistry registry) {
        DisruptionReports reports = new DisruptionReports(events, registry);
        Expectations expectations = new Expectations();
        manager.register(new DisruptionReconciler(
                cached,
                live,
                new Proposers(Settings.of(environment)),
                providerKinds,
                Pins.in(environment),
                InstallName.from(environment),
                new RecentChecks(),
                expectations,
                lock,
                new CommandExecutor(expectations, reports),
                reports));
        manager.every(Duration.ofSeconds(1), reports::publish);
    }

    @Produces
    @Singleton
    ClusterLock lock() {
        return new ClusterLock();
    }
}
