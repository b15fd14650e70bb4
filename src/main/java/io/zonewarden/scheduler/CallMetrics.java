package io.zonewarden.scheduler;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.GaugeFamily;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** An ignorable extender fails silently, so the time of each Cluster's last call is the only sign that it works. */
final class CallMetrics {
    private final MeterRegistry registry;
    private final Cache<Cluster> clusters;
    private final Clock clock;
    private final Map<Key, GaugeFamily> lastCalls = new HashMap<>();

    CallMetrics(MeterRegistry registry, Cache<Cluster> clusters, Clock clock) {
        this.registry = registry;
        this.clusters = clusters;
        this.clock = clock;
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
            GaugeFamily lastCall = lastCalls.computeIfAbsent(
                    cluster,
                    absent -> new GaugeFamily(
                            registry,
                            "zonewarden.scheduler.last.call.timestamp.seconds",
                            "When this replica last answered the Cluster's scheduler"));
            lastCall.set(
                    Tags.of("namespace", cluster.namespace(), "cluster", cluster.name()),
                    clock.instant().getEpochSecond());
            lastCall.publish();
        }
    }

    private synchronized void forget(Key cluster) {
        GaugeFamily lastCall = lastCalls.remove(cluster);
        if (lastCall != null) {
            // Nothing was set since it last published, so its series goes.
            lastCall.publish();
        }
    }
}
