package io.zonewarden.platform.controller;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Set;

/** Counts reconciliations by namespace, and drops the series of namespaces that have nothing left to reconcile. */
final class ReconcileMetrics {
    private static final String EACH = "zonewarden.reconciliations";
    private static final String FULL = "zonewarden.full.reconciliations";

    private final MeterRegistry registry;

    ReconcileMetrics(MeterRegistry registry) {
        this.registry = registry;
    }

    void reconciled(Reconciler reconciler, Key key, String result) {
        Counter.builder(EACH)
                .description("Reconciliations of one object")
                .tags("reconciler", reconciler.name(), "namespace", key.namespace(), "result", result)
                .register(registry)
                .increment();
    }

    void fullyReconciled(Reconciler reconciler, Set<String> namespaces) {
        for (String namespace : namespaces) {
            Counter.builder(FULL)
                    .description("Periodic full reconciliations")
                    .tags("reconciler", reconciler.name(), "namespace", namespace)
                    .register(registry)
                    .increment();
        }
    }

    void keepOnly(Reconciler reconciler, Set<String> namespaces) {
        for (String name : List.of(EACH, FULL)) {
            registry.find(name).tag("reconciler", reconciler.name()).meters().stream()
                    .filter(meter -> !namespaces.contains(meter.getId().getTag("namespace")))
                    .forEach(registry::remove);
        }
    }
}
