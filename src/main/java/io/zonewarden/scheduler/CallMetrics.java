package io.zonewarden.scheduler;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** An ignorable extender fails silently, so the time of each Cluster's last call is the only sign that it works. */
final class CallMetrics {
    private record LastCall(AtomicLong epochSecond, Gauge gauge) {}

    private final MeterRegistry registry;
    private final Cache<Cluster> clusters;
    private final Clock clock;
    private final Map<Key, LastCall> lastCalls = new HashMap<>();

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
            lastCalls
                    .computeIfAbsent(cluster, this::measure)
                    .epochSecond()
                    .set(clock.instant().getEpochSecond());
        }
    }

    private LastCall measure(Key cluster) {
        AtomicLong epochSecond = new AtomicLong(clock.instant().getEpochSecond());
        return new LastCall(
                epochSecond,
                Gauge.builder("zonewarden.scheduler.last.call.timestamp.seconds", epochSecond::get)
                        .description("When this replica last answered the Cluster's scheduler")
                        .tags("namespace", cluster.namespace(), "cluster", cluster.name())
                        .register(registry));
    }

    private synchronized void forget(Key cluster) {
        LastCall last = lastCalls.remove(cluster);
        if (last != null) {
            registry.remove(last.gauge());
        }
    }
}
