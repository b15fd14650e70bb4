package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.json.Json;
import io.zonewarden.kube.Cache;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gauges of the pools' statuses, on every replica. A series goes with its pool or domain. */
final class PoolMetrics {
    private static final Map<String, String> FIELD_BY_STATE =
            Map.of("desired", "desiredReplicas", "current", "replicas", "ready", "readyReplicas");

    private final Cache<PoolSummary> cache;
    private final MultiGauge pools;
    private final MultiGauge replicas;
    private final AtomicBoolean changed = new AtomicBoolean();
    private volatile Map<Tags, Integer> values = Map.of();

    PoolMetrics(MeterRegistry registry, Cache<PoolSummary> cache) {
        this.cache = cache;
        pools = MultiGauge.builder("zonewarden.zonal.pools")
                .description("ZonalPools")
                .register(registry);
        replicas = MultiGauge.builder("zonewarden.zonal.pool.replicas")
                .description("Replicas of a ZonalPool in one failure domain")
                .register(registry);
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
        Map<Tags, Integer> all = new HashMap<>(poolCounts);
        all.putAll(replicaCounts);
        values = all;
        publish(pools, poolCounts.keySet());
        publish(replicas, replicaCounts.keySet());
    }

    /** Series read the current value, since registering one again would hide it from a scrape in between. */
    private void publish(MultiGauge gauge, Set<Tags> series) {
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        series.forEach(
                tags -> rows.add(MultiGauge.Row.of(tags, this, metrics -> metrics.values.getOrDefault(tags, 0))));
        gauge.register(rows);
    }
}
