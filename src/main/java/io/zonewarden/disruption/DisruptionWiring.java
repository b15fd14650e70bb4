package io.zonewarden.disruption;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.Environment;
import io.zonewarden.config.InstallName;
import io.zonewarden.health.HealthSettings;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Manager;
import io.zonewarden.placement.Pins;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.LiveSnapshots;
import io.zonewarden.snapshot.Turns;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

@Singleton
class DisruptionWiring {
    void start(
            @Observes StartupEvent event,
            Manager manager,
            CachedSnapshots cached,
            LiveSnapshots live,
            ProviderKinds providerKinds,
            Events events,
            Turns turns,
            Environment environment,
            MeterRegistry registry) {
        DisruptionReports reports = new DisruptionReports(events, registry);
        Expectations expectations = new Expectations();
        manager.register(new DisruptionReconciler(
                cached,
                live,
                new Proposers(HealthSettings.of(environment)),
                providerKinds,
                Pins.in(environment),
                InstallName.from(environment),
                new RecentChecks(),
                expectations,
                turns,
                new CommandExecutor(expectations, reports),
                reports));
        manager.every(Duration.ofSeconds(1), reports::publish);
    }
}
