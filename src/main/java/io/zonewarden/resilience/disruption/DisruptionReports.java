package io.zonewarden.resilience.disruption;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.controller.ClusterGauge;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Key;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Tells what the planner does and why it holds back, in Events on the Cluster and in metrics. */
final class DisruptionReports {
    private final Map<EventReason, Counter> counters = new EnumMap<>(EventReason.class);
    private final ClusterGauge rebalancing;
    private final ClusterGauge marked;
    private final EventRecorder events;

    DisruptionReports(EventRecorder events, MeterRegistry registry) {
        this.events = events;
        rebalancing = new ClusterGauge(
                registry, "zonewarden.rebalance.state", "1 for what rebalancing is doing in a Cluster");
        marked = new ClusterGauge(registry, "zonewarden.marked.machines", "Machines that we hold or have detached");
        Map.of(
                        EventReason.MACHINES_HELD,
                        "held",
                        EventReason.MACHINES_DETACHED,
                        "detached",
                        EventReason.MACHINES_RELEASED,
                        "released",
                        EventReason.MACHINES_RETURNED,
                        "returned",
                        EventReason.DETACHED_MACHINES_DELETED,
                        "deleted",
                        EventReason.LAUNCH_RETRIED,
                        "retried",
                        EventReason.MOVE_STARTED,
                        "move_started",
                        EventReason.MACHINES_MOVED,
                        "moved",
                        EventReason.MOVE_FAILED,
                        "move_failed")
                .forEach((reason, action) -> counters.put(
                        reason,
                        Counter.builder("zonewarden.disruptions")
                                .description("What outages and drains made us do, by Machine")
                                .tag("action", action)
                                .register(registry)));
        counters.put(
                EventReason.REBALANCING,
                Counter.builder("zonewarden.rebalance.deletions")
                        .description("Machines taken out to even out their pool")
                        .register(registry));
        Map.of(
                        EventReason.REBALANCED,
                        "helped",
                        EventReason.REBALANCE_STOPPED,
                        "unhelpful",
                        EventReason.REBALANCE_INCONCLUSIVE,
                        "inconclusive")
                .forEach((reason, outcome) -> counters.put(
                        reason,
                        Counter.builder("zonewarden.rebalance.moves")
                                .description("Moves that have ended")
                                .tag("outcome", outcome)
                                .register(registry)));
    }

    /** For something that has happened. */
    void announce(Cluster cluster, Notice notice) {
        Optional.ofNullable(counters.get(notice.reason()))
                .ifPresent(counter ->
                        counter.increment(Math.max(1, notice.machines().size())));
        events.record(cluster.subject(), notice.event());
    }

    /** For how things stand. */
    void report(DisruptionPlan plan, List<Notice> notices) {
        Cluster cluster = plan.state().cluster();
        RebalanceStatus.State state = plan.rebalancing().state();
        rebalancing.set(
                cluster.key(),
                state == RebalanceStatus.State.DISABLED
                        ? Map.of()
                        : Map.of(Tags.of("state", state.name().toLowerCase(Locale.ROOT)), 1));
        marked.set(
                cluster.key(),
                MarkedMachine.in(plan.state()).stream()
                        .collect(Collectors.groupingBy(
                                machine -> Tags.of("state", machine.state()), Collectors.counting())));
        events.report(
                cluster.subject(),
                "disruption",
                notices.stream().map(Notice::event).toList());
    }

    void forget(Key cluster) {
        rebalancing.remove(cluster);
        marked.remove(cluster);
    }

    void forgetAll() {
        rebalancing.clear();
        marked.clear();
    }
}
