package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.ClusterConditions;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.Backlog;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Publishes {@link SufficientNodes} as a condition, Events and metrics. It never waits for a workload cluster. */
final class ConditionReconciler extends ClusterReconciler {
    /** Also the least time between writes that change only the counts: each wakes Cluster API's controllers. */
    private static final Duration RECHECK = Duration.ofSeconds(5);

    private final KubeApi api;
    private final NodeObservations observations;
    private final EventRecorder events;
    private final HealthMetrics metrics;
    private final Backlog backlog;
    private final ExpiringMap<Key, Boolean> justWritten;

    ConditionReconciler(
            CachedClusters clusters,
            LiveClusters live,
            NodeObservations observations,
            EventRecorder events,
            HealthMetrics metrics,
            Backlog backlog) {
        super("sufficient-nodes", clusters);
        this.api = live.api();
        this.observations = observations;
        this.events = events;
        this.metrics = metrics;
        this.backlog = backlog;
        this.justWritten = new ExpiringMap<>(RECHECK, live.clock());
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
        metrics.notJudged(cluster);
    }

    @Override
    protected Result reconcile(ClusterState state) {
        Cluster cluster = state.cluster();
        if (!cluster.active()) {
            forget(cluster.key());
            return Result.UNCHANGED;
        }
        Optional<NodeObservation> observation = observations.latest(cluster);
        if (observation.isEmpty()) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        HealthReport report = SufficientNodes.judge(state, observation.get());
        metrics.judged(cluster.key(), report);
        Result result = publish(cluster, report, state.now());
        return report.state() == HealthState.PROGRESSING ? result.recheckAfter(RECHECK) : result;
    }

    private Result publish(Cluster cluster, HealthReport report, Instant now) {
        String reason = report.reason().text();
        Condition wanted = new Condition(
                SufficientNodes.CONDITION, report.state().conditionStatus(), reason, report.detail(), now);
        Optional<Condition> published = cluster.sufficientNodes();
        if (published.filter(wanted::saysTheSameAs).isPresent()) {
            return Result.UNCHANGED;
        }
        if (published.filter(old -> old.reason().equals(reason)).isPresent()
                && (justWritten.contains(cluster.key()) || backlog.holdsUp(cluster.key()))) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        boolean fine = report.state() == HealthState.HEALTHY || report.state() == HealthState.PROGRESSING;
        ClusterConditions.Change change = ClusterConditions.write(api, cluster, wanted, fine ? "Info" : "Error");
        if (change == ClusterConditions.Change.NONE) {
            return Result.UNCHANGED;
        }
        justWritten.put(cluster.key(), true);
        // Ordinary scaling is no news.
        boolean wasUnhealthy = HealthState.of(published) == HealthState.UNHEALTHY;
        if (change == ClusterConditions.Change.VERDICT && (!fine || wasUnhealthy)) {
            events.record(cluster.subject(), new EventRecorder.Event(!fine, reason, report.detail()));
        }
        return Result.UPDATED;
    }
}
