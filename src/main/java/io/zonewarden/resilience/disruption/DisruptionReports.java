package io.zonewarden.resilience.disruption;

import static java.util.stream.Collectors.groupingBy;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.GaugeFamily;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Tells what the proposers do and why they hold back, in Events on the Cluster and in metrics. */
final class DisruptionReports {
    /** A pool that is scaling is held for another reason every few seconds, so a reason is repeated this seldom. */
    private static final Duration QUIET = Duration.ofMinutes(1);

    private record Said(String message, Instant at) {}

    private final Map<Key, RebalanceStep.State> states = new ConcurrentHashMap<>();
    private final Map<Key, Map<String, Said>> said = new ConcurrentHashMap<>();
    private final Map<String, Counter> countersByReason = new HashMap<>();
    private final Map<Key, Map<String, Long>> marked = new ConcurrentHashMap<>();
    private final GaugeFamily gauges;
    private final GaugeFamily markedGauges;
    private final EventRecorder events;

    DisruptionReports(EventRecorder events, MeterRegistry registry) {
        this.events = events;
        gauges =
                new GaugeFamily(registry, "zonewarden.rebalance.state", "1 for what rebalancing is doing in a Cluster");
        markedGauges =
                new GaugeFamily(registry, "zonewarden.marked.machines", "Machines that we hold or have detached");
        Map.of(
                        OutageProposer.HELD,
                        "held",
                        OutageProposer.DETACHED,
                        "detached",
                        RecoveryProposer.RELEASED,
                        "released",
                        RecoveryProposer.RETURNED,
                        "returned",
                        RecoveryProposer.DELETED,
                        "deleted",
                        LaunchRetryProposer.RETRIED,
                        "retried",
                        DrainProposer.BEGAN,
                        "move_started",
                        SurgeProposer.MOVED,
                        "moved",
                        SurgeProposer.FAILED,
                        "move_failed")
                .forEach((reason, action) -> countersByReason.put(
                        reason,
                        Counter.builder("zonewarden.disruptions")
                                .description("What outages and drains made us do, by Machine")
                                .tag("action", action)
                                .register(registry)));
        countersByReason.put(
                RebalanceProposer.BEGAN,
                Counter.builder("zonewarden.rebalance.deletions")
                        .description("Machines taken out to even out their pool")
                        .register(registry));
        RebalanceProposer.ENDED.forEach((outcome, reason) -> countersByReason.put(
                reason,
                Counter.builder("zonewarden.rebalance.moves")
                        .description("Moves that have ended")
                        .tag("outcome", outcome.name().toLowerCase(Locale.ROOT))
                        .register(registry)));
    }

    /** For something that has happened. */
    void announce(Cluster cluster, Notice notice) {
        Optional.ofNullable(countersByReason.get(notice.reason()))
                .ifPresent(counter ->
                        counter.increment(Math.max(1, notice.machines().size())));
        if (notice.warning()) {
            events.warning(cluster.subject(), notice.reason(), notice.text());
        } else {
            events.normal(cluster.subject(), notice.reason(), notice.text());
        }
    }

    /** For how things stand. A notice becomes an Event only when it is news. */
    void report(ClusterState state, List<Proposal> proposals) {
        Key key = state.cluster().key();
        states.compute(
                key,
                (same, old) -> proposals.stream()
                        .flatMap(proposal -> proposal.rebalancing().stream())
                        .findFirst()
                        .orElse(null));
        Map<String, Long> counts = Marked.in(state).stream().collect(groupingBy(Marked::state, Collectors.counting()));
        marked.compute(key, (same, old) -> counts.isEmpty() ? null : counts);
        Map<String, Said> before = said.getOrDefault(key, Map.of());
        Map<String, Said> after = new HashMap<>(before);
        after.values().removeIf(old -> state.now().isAfter(old.at().plus(QUIET)));
        for (Notice notice : proposals.stream()
                .flatMap(proposal -> proposal.notices().stream())
                .toList()) {
            Said last = before.get(notice.reason());
            if (last != null && last.message().equals(notice.text())) {
                after.put(notice.reason(), last);
            } else if (after.putIfAbsent(notice.reason(), new Said(notice.text(), state.now())) == null) {
                announce(state.cluster(), notice);
            }
        }
        said.compute(key, (same, old) -> after.isEmpty() ? null : after);
    }

    void forget(Key cluster) {
        states.remove(cluster);
        marked.remove(cluster);
        said.remove(cluster);
    }

    void forgetAll() {
        states.clear();
        marked.clear();
        said.clear();
    }

    void publish() {
        states.forEach((cluster, state) -> gauges.set(
                Tags.of("namespace", cluster.namespace(), "cluster", cluster.name())
                        .and("state", state.name().toLowerCase(Locale.ROOT)),
                1));
        gauges.publish();
        marked.forEach((cluster, counts) -> counts.forEach((state, count) -> markedGauges.set(
                Tags.of("namespace", cluster.namespace(), "cluster", cluster.name(), "state", state), count)));
        markedGauges.publish();
    }
}
