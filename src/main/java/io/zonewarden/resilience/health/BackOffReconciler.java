package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.BackOffEntry;
import io.zonewarden.cluster.records.BackOffFormat;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Keeps each Cluster's record of back-offs. Every write is conditional, so a stale cache or leader changes nothing. */
final class BackOffReconciler extends ClusterReconciler {
    /** How often to look again while a timeout is running. It costs no request. */
    private static final Duration RECHECK = Duration.ofSeconds(1);

    private final LiveClusters live;
    private final NodeObservations observations;
    private final LaunchTracker launches;
    private final EventRecorder events;
    private final HealthMetrics metrics;

    BackOffReconciler(
            CachedClusters clusters,
            LiveClusters live,
            NodeObservations observations,
            LaunchTracker launches,
            EventRecorder events,
            HealthMetrics metrics) {
        super("back-off", clusters);
        this.live = live;
        this.observations = observations;
        this.launches = launches;
        this.events = events;
        this.metrics = metrics;
    }

    @Override
    public int workers() {
        return 4;
    }

    @Override
    public void leadershipEnded() {
        metrics.clear();
    }

    @Override
    protected void forget(Key cluster) {
        metrics.backingOff(cluster, List.of());
    }

    @Override
    protected Result reconcile(ClusterState state) {
        Cluster cluster = state.cluster();
        NodeObservation observation = observations.latest(cluster).orElseGet(NodeObservation.FromMachines::new);
        BackOffDecision decision = BackOffDecision.of(state, observation, launches);
        boolean remembers = launches.remembersDeletions(cluster.key());
        if (remembers && !decision.changes().isEmpty()) {
            // The watch of MachineSets may not show yet the scale-down that deleted those Machines.
            decision = BackOffDecision.of(live.complete(state.context()), observation, launches);
        }
        boolean wrote = live.records().sync(state.context(), BackOffFormat.RECORDS, decision.entries());
        if (wrote) {
            decision.changes().forEach(change -> announce(cluster, change));
        }
        metrics.backingOff(cluster.key(), decision.entries());
        return new Result(wrote, remembers || decision.waits() ? Optional.of(RECHECK) : Optional.empty());
    }

    private void announce(Cluster cluster, BackOffDecision.Change change) {
        if (change.imposed()) {
            metrics.backOffs(BackOffEntry.Cause.LAUNCHES).increment();
            events.warning(cluster.subject(), "DomainBackOff", change.message());
        } else {
            events.normal(cluster.subject(), "DomainBackOffLifted", change.message());
        }
    }
}
