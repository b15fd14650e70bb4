package io.zonewarden.resilience.health;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.platform.controller.GaugeFamily;
import io.zonewarden.platform.json.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The leader's view of each Cluster. A Cluster's series go when it does, and all go with the leadership. */
final class HealthMetrics {
    private enum Family {
        HEALTH("zonewarden.cluster.health", "1 for the state that the check for sufficient nodes found"),
        WORKERS("zonewarden.cluster.workers", "A Cluster's desired, registered and available workers"),
        DOMAIN_WORKERS("zonewarden.domain.workers", "A domain's desired, registered and available workers"),
        BACK_OFF("zonewarden.domain.backoff.strikes", "How often in a row a domain that now backs off has done so"),
        OUT("zonewarden.domain.out", "1 while most of a domain's Nodes are down, and another domain is well");

        final String meter;
        final String description;

        Family(String meter, String description) {
            this.meter = meter;
            this.description = description;
        }
    }

    private record Owner(Family family, Key cluster) {}

    private final MeterRegistry registry;
    private final Map<Owner, GaugeFamily> series = new HashMap<>();

    HealthMetrics(MeterRegistry registry) {
        this.registry = registry;
        for (BackOffEntry.Cause cause : BackOffEntry.Cause.values()) {
            backOffs(cause);
        }
    }

    void judged(Key cluster, HealthReport report) {
        Map<Tags, Integer> states = new HashMap<>();
        for (HealthState state : HealthState.values()) {
            states.put(Tags.of("state", state.text()), state == report.state() ? 1 : 0);
        }
        Map<Tags, Integer> domains = new HashMap<>();
        report.domains().forEach((domain, counts) -> domains.putAll(rows(Tags.of("domain", domain), counts)));
        set(Family.HEALTH, cluster, states);
        set(
                Family.WORKERS,
                cluster,
                report.workers().map(counts -> rows(Tags.empty(), counts)).orElse(Map.of()));
        set(Family.DOMAIN_WORKERS, cluster, domains);
    }

    void notJudged(Key cluster) {
        List.of(Family.HEALTH, Family.WORKERS, Family.DOMAIN_WORKERS).forEach(family -> set(family, cluster, Map.of()));
    }

    void backingOff(Key cluster, List<BackOffEntry> entries) {
        Map<Tags, Integer> strikes = new HashMap<>();
        entries.stream()
                .filter(BackOffEntry::active)
                .forEach(entry -> strikes.merge(
                        Tags.of("domain", entry.domain()), entry.backOff().strikes(), Math::max));
        set(Family.BACK_OFF, cluster, strikes);
        set(
                Family.OUT,
                cluster,
                entries.stream()
                        .filter(entry -> entry.active() && entry.backOff().out())
                        .collect(Collectors.toMap(entry -> Tags.of("domain", entry.domain()), entry -> 1)));
    }

    Counter backOffs(BackOffEntry.Cause cause) {
        return Counter.builder("zonewarden.backoffs")
                .description("Back-offs that were imposed or renewed")
                .tag("cause", cause.name().toLowerCase(Locale.ROOT))
                .register(registry);
    }

    void polled(NodeObservation observation) {
        Counter.builder("zonewarden.workload.checks")
                .description("Attempts to list a workload cluster's Nodes")
                .tag(
                        "result",
                        observation instanceof NodeObservation.Failed failed
                                ? failed.reason().text()
                                : "Read")
                .register(registry)
                .increment();
    }

    synchronized void clear() {
        List.copyOf(series.keySet()).forEach(owner -> set(owner.family(), owner.cluster(), Map.of()));
    }

    private static Map<Tags, Integer> rows(Tags tags, HealthReport.Counts counts) {
        return Map.of(
                tags.and("state", "desired"), counts.desired(),
                tags.and("state", "registered"), counts.registered(),
                tags.and("state", "available"), counts.available());
    }

    private synchronized void set(Family family, Key cluster, Map<Tags, Integer> values) {
        Owner owner = new Owner(family, cluster);
        GaugeFamily gauges =
                series.computeIfAbsent(owner, absent -> new GaugeFamily(registry, family.meter, family.description));
        values.forEach((tags, value) ->
                gauges.set(tags.and("namespace", cluster.namespace(), "cluster", cluster.name()), value));
        gauges.publish();
        if (values.isEmpty()) {
            series.remove(owner);
        }
    }
}
