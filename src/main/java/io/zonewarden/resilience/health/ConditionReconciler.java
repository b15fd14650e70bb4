package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.ClusterConditions;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Publishes {@link SufficientNodes} as a condition, Events and metrics. It never waits for a workload cluster. */
final class ConditionReconciler implements Reconciler {
    /** Also the least time between writes that change only the counts: each wakes Cluster API's controllers. */
    private static final Duration RECHECK = Duration.ofSeconds(5);

    private final HealthContext context;
    private final Map<Key, Instant> lastWrites = new ConcurrentHashMap<>();

    ConditionReconciler(HealthContext context) {
        this.context = context;
    }

    @Override
    public String name() {
        return "sufficient-nodes";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        context.clusters().listen(enqueue);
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
    public int workers() {
        return 4;
    }

    @Override
    public void leadershipEnded() {
        context.metrics().clear();
        lastWrites.clear();
    }

    @Override
    public Result reconcile(Key key) {
        ClusterState state = context.clusters()
                .read(key)
                .filter(found -> HealthContext.isChecked(found.cluster()))
                .orElse(null);
        if (state == null) {
            context.metrics().notJudged(key);
            lastWrites.remove(key);
            return Result.UNCHANGED;
        }
        Cluster cluster = state.cluster();
        Optional<NodeObservation> observation = context.observations().apply(cluster);
        if (observation.isEmpty() || !context.clusters().clusterApi().fresh()) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        HealthReport report = SufficientNodes.judge(state, observation.get(), context.settings());
        context.metrics().judged(key, report);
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
                && now.isBefore(
                        lastWrites.getOrDefault(cluster.key(), Instant.EPOCH).plus(RECHECK))) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        boolean fine = report.state() == HealthState.HEALTHY || report.state() == HealthState.PROGRESSING;
        ClusterConditions.Change change =
                ClusterConditions.write(context.api(), cluster, wanted, fine ? "Info" : "Error");
        if (change == ClusterConditions.Change.NONE) {
            return Result.UNCHANGED;
        }
        lastWrites.put(cluster.key(), now);
        if (change == ClusterConditions.Change.VERDICT && fine) {
            context.events().normal(cluster.subject(), reason, report.detail());
        } else if (change == ClusterConditions.Change.VERDICT) {
            context.events().warning(cluster.subject(), reason, report.detail());
        }
        return Result.UPDATED;
    }
}
