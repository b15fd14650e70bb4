package io.zonewarden.scheduler;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.ClusterGauge;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/** An ignorable extender fails silently, so the time of each Cluster's last call is the only sign that it works. */
final class CallMetrics {
    private final MeterRegistry registry;
    private final Cache<Cluster> clusters;
    private final Clock clock;
    private final ClusterGauge lastCalls;

    CallMetrics(MeterRegistry registry, Cache<Cluster> clusters, Clock clock) {
        this.registry = registry;
        this.clusters = clusters;
        this.clock = clock;
        this.lastCalls = new ClusterGauge(
                registry,
                "zonewarden.scheduler.last.call.timestamp.seconds",
                "When this replica last answered the Cluster's scheduler");
        clusters.listen((key, before, after) -> {
            if (after == null) {
                forget(key);
            }
        });
    }

    void measure(MemoryLimiter limiter) {
        Gauge.builder("zonewarden.scheduler.in.flight.bytes", limiter::used)
                .description("Memory set aside for the scheduler extender's calls in flight")
                .register(registry);
    }

    void ended(int status, Duration took) {
        Timer.builder("zonewarden.scheduler.request.duration")
                .description("Calls to the scheduler extender, from their head to their answer")
                .tag("code", String.valueOf(status))
                .serviceLevelObjectives(
                        Duration.ofMillis(5), Duration.ofMillis(25), Duration.ofMillis(250), Duration.ofSeconds(1))
                .register(registry)
                .record(took);
    }

    synchronized void answered(Key cluster) {
        if (clusters.get(cluster).isPresent()) {
            lastCalls.set(cluster, Map.of(Tags.empty(), clock.instant().getEpochSecond()));
        }
    }

    private synchronized void forget(Key cluster) {
        lastCalls.remove(cluster);
    }
}
