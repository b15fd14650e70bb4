package io.zonewarden.placement;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.platform.json.Key;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Counts placement's decisions. */
public final class PlacementCounters {
    private record Series(Key cluster, String domain, String result) {}

    private final Map<Series, Counter> decisions = new ConcurrentHashMap<>();
    private final MeterRegistry registry;
    private final Counter restored;

    public PlacementCounters(MeterRegistry registry) {
        this.registry = registry;
        this.restored = Counter.builder("zonewarden.domains.restored")
                .description("Updates that blanked a domain that we had assigned, and got it back")
                .register(registry);
    }

    public void count(Key cluster, PlacementDecision decision) {
        if (decision instanceof PlacementDecision.Decided decided) {
            Choice choice = decided.result().choice();
            String domain = choice instanceof Choice.Placed placed ? placed.domain() : "";
            decisions
                    .computeIfAbsent(new Series(cluster, domain, result(decided.mode(), choice)), this::register)
                    .increment();
        }
    }

    public void restored() {
        restored.increment();
    }

    void keepOnly(Predicate<Key> clusterExists) {
        for (Series series : decisions.keySet()) {
            if (!clusterExists.test(series.cluster())) {
                decisions.computeIfPresent(series, (gone, counter) -> {
                    registry.remove(counter);
                    return null;
                });
            }
        }
    }

    private static String result(Mode mode, Choice choice) {
        if (mode == Mode.AUDIT) {
            return "audited";
        }
        if (choice instanceof Choice.Placed) {
            return "assigned";
        }
        return choice instanceof Choice.Refused ? "denied" : "unplaced";
    }

    private Counter register(Series series) {
        return Counter.builder("zonewarden.placements")
                .description("Placement decisions, dry runs aside")
                .tags(
                        "namespace",
                        series.cluster().namespace(),
                        "cluster",
                        series.cluster().name())
                .tags("domain", series.domain(), "result", series.result())
                .register(registry);
    }
}
