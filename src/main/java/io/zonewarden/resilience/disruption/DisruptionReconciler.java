package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Plans for one Cluster: from the caches to see whether there is anything to do, and live before doing it. */
final class DisruptionReconciler extends ClusterReconciler {
    /** From the first live read to the last write, so that a leader that was suspended in between writes nothing. */
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    private static final Duration CACHE_CATCHES_UP = Duration.ofSeconds(1);

    private final LiveClusters live;
    private final Replacements replacements;
    private final ClusterLock lock;
    private final DisruptionReports reports;
    private final Expectations expectations;
    private final CommandExecutor executor;

    DisruptionReconciler(
            CachedClusters clusters,
            LiveClusters live,
            Replacements replacements,
            ClusterLock lock,
            DisruptionReports reports) {
        // It began with rebalancing, and dashboards select on this name.
        super("rebalance", clusters);
        this.live = live;
        this.replacements = replacements;
        this.lock = lock;
        this.reports = reports;
        this.expectations = new Expectations(live.clock());
        this.executor = new CommandExecutor(expectations, reports, live.clock());
    }

    /** A busy API server is shared by requests in flight, and in an outage these matter more than the reports. */
    @Override
    public int workers() {
        return 32;
    }

    @Override
    public boolean urgent() {
        return true;
    }

    @Override
    public void leadershipEnded() {
        reports.forgetAll();
    }

    @Override
    protected void forget(Key cluster) {
        reports.forget(cluster);
    }

    /** It reads live before it writes, so a stale cache can only make it late. */
    @Override
    protected Result reconcileStale(ClusterState state) {
        return reconcile(state);
    }

    @Override
    protected Result reconcile(ClusterState cached) {
        Key key = cached.cluster().key();
        LiveClusters bounded = live.within(DEADLINE);
        boolean showsOurWrites = expectations.metBy(cached);
        DisruptionPlan likely = plan(cached);
        if (likely.commands(executor::mayTry).isEmpty()) {
            return carryOut(likely, List.of(), bounded);
        }
        // To list one Cluster's Machines, an API server may decode the whole namespace, and a zone fails under a whole
        // fleet. These commands delete nothing, so they take the cache's word for the Machines that they do not write.
        if (cached.objects().fresh() && !urgentCommands(likely).isEmpty()) {
            if (!showsOurWrites) {
                return Result.UNCHANGED.recheckAfter(CACHE_CATCHES_UP);
            }
            Optional<DisruptionPlan> confirmed = bounded.context(
                            key, cached.context().records())
                    .map(cached::with)
                    .map(this::plan);
            List<Command> urgent = confirmed.map(this::urgentCommands).orElse(List.of());
            if (!urgent.isEmpty()) {
                return carryOut(confirmed.orElseThrow(), urgent, bounded);
            }
        }
        return lock.take(
                key,
                () -> bounded.read(key)
                        .map(state -> carryOutUnlessUninstalling(plan(state), bounded))
                        .orElse(Result.UNCHANGED));
    }

    private DisruptionPlan plan(ClusterState state) {
        return Planner.plan(state, replacements);
    }

    private List<Command> urgentCommands(DisruptionPlan plan) {
        List<Command> commands = plan.commands(executor::mayTry);
        return commands.stream().allMatch(Command::answersAnOutage) ? commands : List.of();
    }

    private Result carryOutUnlessUninstalling(DisruptionPlan plan, LiveClusters bounded) {
        List<Command> commands = plan.commands(executor::mayTry);
        Optional<String> removed = commands.isEmpty() ? Optional.empty() : PolicyResolver.removedCrd(live.api());
        if (removed.isPresent()) {
            reports.report(plan, List.of(Notice.of(EventReason.CRD_MISSING, removed.get())));
            return Result.UNCHANGED;
        }
        return carryOut(plan, commands, bounded);
    }

    private Result carryOut(DisruptionPlan plan, List<Command> commands, LiveClusters bounded) {
        try {
            executor.execute(commands, plan.state(), bounded);
        } finally {
            reports.report(plan, plan.notices());
        }
        return new Result(!commands.isEmpty(), plan.recheck());
    }
}
