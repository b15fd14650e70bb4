package io.zonewarden.resilience.health;

import static java.util.function.Predicate.not;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each Cluster's record of back-offs. Every write is conditional, so a stale cache or leader changes nothing. */
record BackOffReconciler(HealthContext context, LaunchTracker launches, String namespace) implements Reconciler {
    /** How often to look again while a timeout is running. It costs no request. */
    private static final Duration RECHECK = Duration.ofSeconds(1);

    @Override
    public String name() {
        return "back-off";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        context.clusters().listen(enqueue);
    }

    /** No Machine is replaced until its domain's back-off is stored. */
    @Override
    public int workers() {
        return 16;
    }

    @Override
    public Duration debounce() {
        return BURST;
    }

    @Override
    public Collection<Key> keys() {
        return context.clusters().clusters();
    }

    @Override
    public void leadershipEnded() {
        context.metrics().clear();
    }

    @Override
    public Result reconcile(Key key) {
        if (!context.clusters().clusterApi().fresh()) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        ClusterState state = context.clusters().read(key).orElse(null);
        if (state == null) {
            context.metrics().backingOff(key, List.of());
            return Result.UNCHANGED;
        }
        Cluster cluster = state.cluster();
        Optional<ClusterRecord<List<BackOffEntry>>> stored = state.context().stored(BackOffFormat.RECORDS);
        NodeObservation observation =
                context.observations().apply(cluster).orElseGet(NodeObservation.FromMachines::new);
        // A paused Cluster gives no evidence, so its back-offs run out and none begins.
        boolean checked = HealthContext.isChecked(cluster);
        List<ObservedMachine> members = checked ? launches.observe(state, observation) : List.of();
        DomainHealth health =
                checked ? DomainHealth.of(state, observation) : new DomainHealth(members, false, state.now());
        List<BackOffEntry> before =
                stored.flatMap(record -> record.about(cluster)).orElse(List.of());
        BackOffDecision decision = new BackOffDecision(
                cluster.domainNames(),
                members,
                health,
                DomainHealth.grace(state.policy(), context.settings()),
                before,
                context.settings(),
                state.now());
        List<BackOffEntry> after = decision.entries();
        boolean differs = BackOffFormat.RECORDS.sync(
                context.api(), namespace, cluster, Optional.of(after).filter(not(List::isEmpty)), stored);
        if (differs) {
            decision.changes().forEach(change -> announce(cluster, change));
        }
        context.metrics().backingOff(key, after);
        Result result = differs ? Result.UPDATED : Result.UNCHANGED;
        boolean waiting = launches.remembersDeletions(key)
                || after.stream().anyMatch(BackOffEntry::active)
                || members.stream()
                        .anyMatch(member -> member.joining() || member.node().down());
        return waiting ? result.recheckAfter(RECHECK) : result;
    }

    private void announce(Cluster cluster, BackOffDecision.Change change) {
        if (change.imposed().isPresent()) {
            context.metrics().backOffs(change.imposed().get()).increment();
            context.events().warning(cluster.subject(), "DomainBackOff", change.message());
        } else {
            context.events().normal(cluster.subject(), "DomainBackOffLifted", change.message());
        }
    }
}
