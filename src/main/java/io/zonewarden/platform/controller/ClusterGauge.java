package io.zonewarden.platform.controller;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.platform.json.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** A gauge whose series belong to Clusters, and are set for one Cluster at a time. */
public final class ClusterGauge {
    private final Map<Key, GaugeFamily> series = new HashMap<>();
    private final Supplier<GaugeFamily> family;

    public ClusterGauge(MeterRegistry registry, String name, String description) {
        family = () -> new GaugeFamily(registry, name, description);
    }

    /** The Cluster's other series go. */
    public synchronized void set(Key cluster, Map<Tags, ? extends Number> values) {
        GaugeFamily gauges = series.computeIfAbsent(cluster, absent -> family.get());
        values.forEach((tags, value) ->
                gauges.set(tags.and("namespace", cluster.namespace(), "cluster", cluster.name()), value.longValue()));
        gauges.publish();
        if (values.isEmpty()) {
            series.remove(cluster);
        }
    }

    public void remove(Key cluster) {
        set(cluster, Map.of());
    }

    public synchronized void clear() {
        List.copyOf(series.keySet()).forEach(this::remove);
    }
}
