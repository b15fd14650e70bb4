package io.zonewarden.zonalpool;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.GaugeFamily;
import io.zonewarden.platform.text.Text;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gauges of the pools' statuses, on every replica. A series goes with its pool or domain. */
final class PoolMetrics {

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
            for (PoolSummary.Share share : pool.domains()) {
                Tags tags = namespace.and("pool", pool.key().name(), "domain", Text.printable(share.domain()));
                Map.of("desired", share.desired(), "current", share.current(), "ready", share.ready())
                        .forEach((state, count) -> replicaCounts.merge(tags.and("state", state), count, Integer::sum));
            }
        }
        poolCounts.forEach(pools::set);
        pools.publish();
        replicaCounts.forEach(replicas::set);
        replicas.publish();
    }
}
