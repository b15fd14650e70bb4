package io.zonewarden.platform.controller;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gauges whose series come and go with objects: set every current one, then publish. Micrometer's MultiGauge changes a
 * value by removing its series and adding it again, and a scrape in between misses it. Not thread-safe.
 */
public final class GaugeFamily {
    private record Series(Gauge gauge, AtomicLong value) {}

    private final Map<Tags, Series> series = new HashMap<>();
    private final Set<Tags> current = new HashSet<>();
    private final MeterRegistry registry;
    private final String name;
    private final String description;

    public GaugeFamily(MeterRegistry registry, String name, String description) {
        this.registry = registry;
        this.name = name;
        this.description = description;
    }

    public void set(Tags tags, long value) {
        current.add(tags);
        series.computeIfAbsent(tags, absent -> register(tags, new AtomicLong(value)))
                .value()
                .set(value);
    }

    /** Removes the series that were not set since the last call. */
    public void publish() {
        series.entrySet().removeIf(entry -> {
            boolean gone = !current.contains(entry.getKey());
            if (gone) {
                registry.remove(entry.getValue().gauge());
            }
            return gone;
        });
        current.clear();
    }

    private Series register(Tags tags, AtomicLong value) {
        return new Series(
                Gauge.builder(name, value, AtomicLong::get)
                        .description(description)
                        .tags(tags)
                        .register(registry),
                value);
    }
}
