package io.zonewarden.platform.controller;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.platform.json.Key;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Counts one reconciler's passes by namespace, and drops the series of namespaces that have nothing left to reconcile. */
final class ReconcileMetrics {
    /** @param result "" for a full reconciliation */
    private record Series(String namespace, String result) {}

    /** The registry can only find a series by going through all of them. */
    private final Map<Series, Counter> counters = new ConcurrentHashMap<>();

    private final MeterRegistry registry;
    private final String reconciler;

    ReconcileMetrics(MeterRegistry registry, String reconciler) {
        this.registry = registry;
        this.reconciler = reconciler;
    }

    void reconciled(Key key, String result) {
        count(new Series(key.namespace(), result));
    }

    void fullyReconciled(Set<String> namespaces) {
        namespaces.forEach(namespace -> count(new Series(namespace, "")));
    }

    void keepOnly(Set<String> namespaces) {
        for (Series series : counters.keySet()) {
            if (!namespaces.contains(series.namespace())) {
                counters.computeIfPresent(series, (gone, counter) -> {
                    registry.remove(counter);
                    return null;
                });
            }
        }
    }

    private void count(Series series) {
        counters.computeIfAbsent(series, this::register).increment();
    }

    private Counter register(Series series) {
        Counter.Builder counter = series.result().isEmpty()
                ? Counter.builder("zonewarden.full.reconciliations").description("Periodic full reconciliations")
                : Counter.builder("zonewarden.reconciliations")
                        .description("Reconciliations of one object")
                        .tag("result", series.result());
        return counter.tags(Tags.of("reconciler", reconciler, "namespace", series.namespace()))
                .register(registry);
    }
}
