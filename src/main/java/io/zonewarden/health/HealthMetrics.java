package io.zonewarden.health;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.json.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The leader's view of each Cluster. A Cluster's series go when it does, and all go with the leadership. */
final class HealthMetrics {
    private enum Family {
        HEALTH("zonewarden.cluster.health", "1 for the state that the check for sufficient nodes found"),
        WORKERS("zonewarden.cluster.workers", "A Cluster's desired, registered and available workers"),
        DOMAIN_WORKERS("zonewarden.domain.workers", "A domain's desired, registered and available workers"),
        BACK_OFF("zonewarden.domain.backoff.strikes", "How often in a row a domain that now backs off has done so");

        final String meter;
        final String description;

        Family(String meter, String description) {
            this.meter = meter;
            this.description = description;
        }
    }

    private record Owner(Family family, Key cluster) {}

    private record Series(Gauge gauge, AtomicInteger value) {}

    private final MeterRegistry registry;
    private final Map<Owner, Map<Tags, Series>> series = new HashMap<>();

    HealthMetrics(MeterRegistry registry) {
        this.registry = registry;
        for (Episode.Cause cause : Episode.Cause.values()) {
            backOffs(cause);
        }
    }

    void judged(Key cluster, Report report) {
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

    void backingOff(Key cluster, List<Episode> episodes) {
        Map<Tags, Integer> strikes = new HashMap<>();
        episodes.stream()
                .filter(Episode::active)
                .forEach(episode -> strikes.put(
                        Tags.of("domain", episode.domain()), episode.backOff().strikes()));
        set(Family.BACK_OFF, cluster, strikes);
    }

    Counter backOffs(Episode.Cause cause) {
        return Counter.builder("zonewarden.backoffs")
                .description("Back-offs that were imposed or renewed")
                .tag("cause", cause.name().toLowerCase(Locale.ROOT))
                .register(registry);
    }

    void looked(Sight sight) {
        Counter.builder("zonewarden.workload.checks")
                .description("Attempts to list a workload cluster's Nodes")
                .tag(
                        "result",
                        sight instanceof Sight.Blind blind ? blind.reason().text() : "Read")
                .register(registry)
                .increment();
    }

    synchronized void clear() {
        List.copyOf(series.keySet()).forEach(owner -> set(owner.family(), owner.cluster(), Map.of()));
    }

    private static Map<Tags, Integer> rows(Tags tags, Report.Counts counts) {
        return Map.of(
                tags.and("state", "desired"), counts.desired(),
                tags.and("state", "registered"), counts.registered(),
                tags.and("state", "available"), counts.available());
    }

    /** Series that stay are changed in place, so that no scrape misses them. */
    private synchronized void set(Family family, Key cluster, Map<Tags, Integer> values) {
        Owner owner = new Owner(family, cluster);
        Map<Tags, Series> stale = new HashMap<>(series.getOrDefault(owner, Map.of()));
        Map<Tags, Series> current = new HashMap<>();
        values.forEach((tags, value) -> {
            Series known = stale.remove(tags);
            Series one = known == null ? register(owner, tags, value) : known;
            one.value().set(value);
            current.put(tags, one);
        });
        stale.values().forEach(gone -> registry.remove(gone.gauge()));
        series.compute(owner, (key, old) -> current.isEmpty() ? null : current);
    }

    private Series register(Owner owner, Tags tags, int first) {
        AtomicInteger value = new AtomicInteger(first);
        Gauge gauge = Gauge.builder(owner.family().meter, value::get)
                .description(owner.family().description)
                .tags(tags.and(
                        "namespace",
                        owner.cluster().namespace(),
                        "cluster",
                        owner.cluster().name()))
                .register(registry);
        return new Series(gauge, value);
    }
}
