package io.zonewarden.platform.controller;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.quarkus.runtime.ShutdownEvent;
import io.quarkus.runtime.StartupEvent;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** The beans that every capability builds on, and the manager's life cycle. */
@Singleton
class ControllerWiring {
    @Produces
    @Singleton
    Environment environment() {
        return Environment.system();
    }

    @Produces
    @Singleton
    Clock clock() {
        return Clock.systemUTC();
    }

    @Produces
    @Singleton
    Manager manager(Provider<KubernetesClient> client, Environment environment, MeterRegistry registry) {
        if (RunMode.current() == RunMode.SERVE) {
            // Before any thread uses it, so that a kubeconfig which cannot work ends the start with its own message.
            client.get();
        }
        return new Manager(
                client::get,
                RunMode.current() == RunMode.DEMO ? Optional.of("demo") : environment.text("ZONEWARDEN_NAMESPACE"),
                environment.duration("ZONEWARDEN_RESYNC_PERIOD", Duration.ofMinutes(1)),
                CacheTimings.in(environment),
                registry);
    }

    @Produces
    @Singleton
    EventRecorder events(Manager manager, Clock clock) {
        return new EventRecorder(manager.api(), clock);
    }

    /** A stale cache stays ready: with every replica unready, a fail-closed registration would stop all repair. */
    @Produces
    @Singleton
    @Readiness
    HealthCheck caches(Manager manager) {
        return () -> {
            List<String> awaited = manager.awaited();
            return HealthCheckResponse.named("caches")
                    .status(awaited.isEmpty())
                    .withData("waitingFor", String.join(", ", awaited))
                    .build();
        };
    }

    /** Micrometer's names for these two break Prometheus's conventions. */
    @Produces
    @Singleton
    MeterFilter conventionalNames() {
        return MeterFilter.deny(
                id -> Set.of("process.cpu.time", "system.cpu.count").contains(id.getName()));
    }

    /** Last, so that every capability has registered its listeners. */
    void start(@Observes @Priority(Integer.MAX_VALUE) StartupEvent event, Manager manager) {
        if (RunMode.current() == RunMode.SERVE) {
            manager.start();
        }
    }

    void stop(@Observes ShutdownEvent event, Manager manager) {
        manager.stop();
    }
}
