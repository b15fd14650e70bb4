package io.zonewarden.resilience.health;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.platform.controller.ClusterGauge;
import io.zonewarden.platform.json.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The leader's view of each Cluster. A Cluster's series go when it does, and all go with the leadership. */
final class HealthMetrics {
    private final MeterRegistry registry;
    private final ClusterGauge health;
    private final ClusterGauge workers;
    private final ClusterGauge domainWorkers;
    private final ClusterGauge backOffs;
    private final ClusterGauge out;
    private final ClusterGauge workloadsShort;
    private final ClusterGauge podsUnseen;
    private final ClusterGauge shifted;
    private final ClusterGauge lastDrill;

    HealthMetrics(MeterRegistry registry) {
        this.registry = registry;
        health = new ClusterGauge(
                registry, "zonewarden.cluster.health", "1 for the state that the check for sufficient nodes found");
        workers = new ClusterGauge(
                registry, "zonewarden.cluster.workers", "A Cluster's desired, registered and available workers");
        domainWorkers = new ClusterGauge(
                registry, "zonewarden.domain.workers", "A domain's desired, registered and available workers");
        backOffs = new ClusterGauge(
                registry,
                "zonewarden.domain.backoff.strikes",
                "How often in a row a domain that now backs off has done so");
        out = new ClusterGauge(
                registry,
                "zonewarden.domain.out",
                "1 from when most of a domain's Nodes are down until it is known to work");
        workloadsShort = new ClusterGauge(
                registry, "zonewarden.workloads.short", "How many workloads lack pods in a domain's open outage");
        podsUnseen = new ClusterGauge(
                registry,
                "zonewarden.workloads.unseen",
                "1 while an open outage's pods should be looked after, and cannot be read");
        shifted = new ClusterGauge(
                registry, "zonewarden.domain.shifted", "1 while a shift or a drill treats a domain as out");
        lastDrill = new ClusterGauge(
                registry, "zonewarden.last.drill.timestamp.seconds", "When a Cluster's last drill began");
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
        health.set(cluster, states);
        workers.set(
                cluster,
                report.workers().map(counts -> rows(Tags.empty(), counts)).orElse(Map.of()));
        domainWorkers.set(cluster, domains);
    }

    void notJudged(Key cluster) {
        List.of(health, workers, domainWorkers).forEach(gauge -> gauge.remove(cluster));
    }

    void backingOff(Key cluster, List<BackOffEntry> entries) {
        Map<Tags, Integer> strikes = new HashMap<>();
        entries.stream()
                .filter(entry -> entry.active() && entry.cause() == BackOffEntry.Cause.LAUNCHES)
                .forEach(entry -> strikes.merge(
                        Tags.of("domain", entry.domain()), entry.backOff().strikes(), Math::max));
        backOffs.set(cluster, strikes);
    }

    /** @param begun how many of them have only just gone out */
    void out(Key cluster, List<String> domains, int begun) {
        out.set(cluster, domains.stream().collect(Collectors.toMap(domain -> Tags.of("domain", domain), domain -> 1)));
        backOffs(BackOffEntry.Cause.NODES).increment(begun);
    }

    void workloads(Key cluster, Map<String, WorkloadImpact> byDomain) {
        Map<Tags, Integer> counts = new HashMap<>();
        Map<Tags, Integer> unseen = new HashMap<>();
        byDomain.forEach((domain, impact) -> {
            unseen.put(Tags.of("domain", domain), impact.lookedAfter() ? 0 : 1);
            if (impact.lookedAfter()) {
                counts.put(Tags.of("domain", domain), impact.shortage().missing());
            }
        });
        workloadsShort.set(cluster, counts);
        podsUnseen.set(cluster, unseen);
    }

    void shifts(Key cluster, List<String> domains, Optional<Outage> drill) {
        shifted.set(
                cluster, domains.stream().collect(Collectors.toMap(domain -> Tags.of("domain", domain), domain -> 1)));
        lastDrill.set(
                cluster,
                drill.map(last -> Map.of(
                                Tags.of("domain", last.domain(), "verdict", last.drillVerdict()),
                                last.since().getEpochSecond()))
                        .orElse(Map.of()));
    }

    Counter backOffs(BackOffEntry.Cause cause) {
        return Counter.builder("zonewarden.backoffs")
                .description("Back-offs that were imposed or renewed, and outages that began")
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

    void clear() {
        List.of(health, workers, domainWorkers, backOffs, out, workloadsShort, podsUnseen, shifted, lastDrill)
                .forEach(ClusterGauge::clear);
    }

    private static Map<Tags, Integer> rows(Tags tags, HealthReport.Counts counts) {
        return Map.of(
                tags.and("state", "desired"), counts.desired(),
                tags.and("state", "registered"), counts.registered(),
                tags.and("state", "available"), counts.available());
    }
}
