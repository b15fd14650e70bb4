package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.json.Json;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.GaugeFamily;
import io.zonewarden.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gauges of the pools' statuses, on every replica. A series goes with its pool or domain. */
final class PoolMetrics {
    private static final Map<String, String> FIELD_BY_STATE =
            Map.of("desired", "desiredReplicas", "current", "replicas", "ready", "readyReplicas");

    private final Cache<PoolSummary> cache;
    private final GaugeFamily pools;
    private final GaugeFamily replicas;
    private final AtomicBoolean changed = new AtomicBoolean();

    PoolMetrics(MeterRegistry registry, Cache<PoolSummary> cache) {
        this.cache = cache;
        pools = new GaugeFamily(registry, "zonewarden.zonal.pools", "ZonalPools");
        replicas = new GaugeFamily(
                registry, "zonewarden.zonal.pool.replicas", "Replicas of a ZonalPool in one failure domain");
        cache.listen((key, before, after) -> changed.set(true));
    }

    void refresh() {
        if (!changed.getAndSet(false)) {
            return;
        }
        Map<Tags, Integer> poolCounts = new HashMap<>();
        Map<Tags, Integer> replicaCounts = new HashMap<>();
        for (PoolSummary pool : cache.values()) {
            Tags namespace = Tags.of("namespace", pool.key().namespace());
            poolCounts.merge(namespace, 1, Integer::sum);
            for (JsonNode domain : pool.domains()) {
                Tags tags =
                        namespace.and("pool", pool.key().name(), "domain", Text.printable(Json.text(domain, "name")));
                FIELD_BY_STATE.forEach((state, field) -> replicaCounts.merge(
                        tags.and("state", state), domain.path(field).asInt(), Integer::sum));
            }
        }
        poolCounts.forEach(pools::set);
        pools.publish();
        replicaCounts.forEach(replicas::set);
        replicas.publish();
    }
}
