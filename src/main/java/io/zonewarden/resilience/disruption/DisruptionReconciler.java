package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.Pins;
import io.zonewarden.platform.config.InstallName;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Asks the proposers about one Cluster: from the caches to see whether there is anything to do, and live before doing it. */
record DisruptionReconciler(
        CachedClusters cached,
        LiveClusters live,
        Proposers proposers,
        ProviderKinds providerKinds,
        Pins pins,
        InstallName installName,
        RecentChecks checks,
        Expectations expectations,
        ClusterLock lock,
        CommandExecutor executor,
        DisruptionReports reports)
        implements Reconciler {

    /** From the first live read to the last write, so that a leader that was suspended in between writes nothing. */
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    private static final Duration CACHE_CATCHES_UP = Duration.ofSeconds(1);

    /** What the proposers made of a snapshot, and the commands that would be carried out. */
    private record Plan(ClusterState state, List<Proposal> proposals, List<Command> commands) {
        boolean answersAnOutage() {
            return !commands.isEmpty() && commands.stream().allMatch(OutageProposer::proposed);
        }
    }

    /** It began with rebalancing, and dashboards select on this label. */
    @Override
    public String name() {
        return "rebalance";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        cached.listen(enqueue);
    }

    @Override
    public Duration debounce() {
        return BURST;
    }

    /** A busy API server is shared by requests in flight, and in an outage these matter more than the reports. */
    @Override
    public int workers() {
        return 32;
    }

    @Override
    public void leadershipEnded() {
        reports.forgetAll();
    }

    @Override
    public Collection<Key> keys() {
        return cached.clusters();
    }

    @Override
    public Result reconcile(Key key) {
        ClusterState likely = cached.read(key).orElse(null);
        if (likely == null) {
            reports.forget(key);
            expectations.forget(key);
            return Result.UNCHANGED;
        }
        LiveClusters bounded = live.within(DEADLINE);
        Proposer.Replacements replacements =
                checks.of(new ReplacementCheck(bounded.api(), providerKinds, pins, installName, likely), likely.now());
        Function<ClusterState, Plan> planner = state -> plan(state, replacements);
        boolean showsOurWrites = expectations.metBy(likely);
        Plan plan = planner.apply(likely);
        if (plan.commands().isEmpty()) {
            return carryOut(plan, bounded);
        }

        // To list one Cluster's Machines, an API server may decode the whole namespace, and a zone fails under a whole
        // fleet. These commands delete nothing, so they take the cache's word for the Machines that they do not write.
        if (plan.answersAnOutage()
                && cached.clusterApi().fresh()
                && cached.clusterApi().sets().fresh()) {
            if (!showsOurWrites) {
                return Result.UNCHANGED.recheckAfter(CACHE_CATCHES_UP);
            }
            Optional<Plan> confirmed = bounded.context(key, likely.context().records())
                    .map(context -> new ClusterState(context, likely.machines(), likely.sets(), likely.deployments()))
                    .map(planner)
                    .filter(Plan::answersAnOutage);
            if (confirmed.isPresent()) {
                return carryOut(confirmed.get(), bounded);
            }
        }
        return lock.take(
                key,
                () -> bounded.read(key)
                        .map(planner)
                        .map(current -> carryOut(unlessUninstalling(current), bounded))
                        .orElse(Result.UNCHANGED));
    }

    private Plan plan(ClusterState state, Proposer.Replacements replacements) {
        List<Proposal> proposals = proposers.ask(state, replacements);
        return new Plan(
                state, proposals, Proposers.commands(proposals, command -> !executor.wasRefused(command, state.now())));
    }

    private Plan unlessUninstalling(Plan plan) {
        Optional<String> removed = plan.commands().isEmpty() ? Optional.empty() : PolicyResolver.removedCrd(live.api());
        return removed.map(why -> new Plan(
                        plan.state(),
                        List.of(Proposal.NONE.with(List.of(), List.of(Notice.warning("CrdMissing", why)))),
                        List.of()))
                .orElse(plan);
    }

    private Result carryOut(Plan plan, LiveClusters bounded) {
        try {
            executor.execute(plan.commands(), plan.state(), bounded);
        } finally {
            reports.report(plan.state(), plan.proposals());
        }
        return new Result(
                !plan.commands().isEmpty(),
                plan.proposals().stream()
                        .flatMap(proposal -> proposal.recheck().stream())
                        .min(Comparator.naturalOrder()));
    }
}
