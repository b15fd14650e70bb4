package io.zonewarden.disruption;

import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.config.InstallName;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.placement.Pins;
import io.zonewarden.policy.PolicyResolver;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.snapshot.LiveSnapshots;
import io.zonewarden.snapshot.Turns;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Asks the proposers about one Cluster: from the caches to see whether there is anything to do, and live before doing it. */
record DisruptionReconciler(
        CachedSnapshots cached,
        LiveSnapshots live,
        Proposers proposers,
        ProviderKinds providerKinds,
        Pins pins,
        InstallName installName,
        RecentChecks checks,
        Expectations expectations,
        Turns turns,
        CommandExecutor executor,
        DisruptionReports reports)
        implements Reconciler {

    /** From the first live read to the last write, so that a leader that was suspended in between writes nothing. */
    private static final Duration DEADLINE = Duration.ofSeconds(20);

    private static final Duration CACHE_CATCHES_UP = Duration.ofSeconds(1);

    /** What the proposers made of a snapshot, and the commands that would be carried out. */
    private record Plan(ClusterSnapshot snapshot, List<Proposal> proposals, List<Command> commands) {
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
        ClusterSnapshot likely = cached.read(key).orElse(null);
        if (likely == null) {
            reports.forget(key);
            expectations.forget(key);
            return Result.UNCHANGED;
        }
        LiveSnapshots bounded = live.within(DEADLINE);
        Proposer.Replacements replacements =
                checks.of(new ReplacementCheck(bounded.api(), providerKinds, pins, installName, likely), likely.now());
        Function<ClusterSnapshot, Plan> planner = snapshot -> plan(snapshot, replacements);
        boolean showsOurWrites = expectations.metBy(likely);
        Plan plan = planner.apply(likely);
        if (plan.commands().isEmpty()) {
            return carryOut(plan, bounded);
        }

        // To list one Cluster's Machines, an API server may decode the whole namespace, and a zone fails under a whole
        // fleet. These commands delete nothing, so they take the cache's word for the Machines that they do not write.
        if (plan.answersAnOutage()
                && cached.fleet().fresh()
                && cached.fleet().sets().fresh()) {
            if (!showsOurWrites) {
                return Result.UNCHANGED.recheckAfter(CACHE_CATCHES_UP);
            }
            Optional<Plan> confirmed = bounded.context(key, likely.context().records())
                    .map(context ->
                            new ClusterSnapshot(context, likely.machines(), likely.sets(), likely.deployments()))
                    .map(planner)
                    .filter(Plan::answersAnOutage);
            if (confirmed.isPresent()) {
                return carryOut(confirmed.get(), bounded);
            }
        }
        return turns.take(
                key,
                () -> bounded.read(key)
                        .map(planner)
                        .map(current -> carryOut(unlessUninstalling(current), bounded))
                        .orElse(Result.UNCHANGED));
    }

    private Plan plan(ClusterSnapshot snapshot, Proposer.Replacements replacements) {
        List<Proposal> proposals = proposers.ask(snapshot, replacements);
        return new Plan(
                snapshot,
                proposals,
                Proposers.commands(proposals, command -> !executor.wasRefused(command, snapshot.now())));
    }

    private Plan unlessUninstalling(Plan plan) {
        Optional<String> removed = plan.commands().isEmpty() ? Optional.empty() : PolicyResolver.removedCrd(live.api());
        return removed.map(why -> new Plan(
                        plan.snapshot(),
                        List.of(Proposal.NONE.with(List.of(), List.of(Notice.warning("CrdMissing", why)))),
                        List.of()))
                .orElse(plan);
    }

    private Result carryOut(Plan plan, LiveSnapshots bounded) {
        try {
            executor.execute(plan.commands(), plan.snapshot(), bounded);
        } finally {
            reports.report(plan.snapshot(), plan.proposals());
        }
        return new Result(
                !plan.commands().isEmpty(),
                plan.proposals().stream()
                        .flatMap(proposal -> proposal.recheck().stream())
                        .min(Comparator.naturalOrder()));
    }
}
