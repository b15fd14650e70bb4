package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterConditions;
import io.zonewarden.capi.Condition;
import io.zonewarden.capi.Fleet;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Reconciler;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Publishes {@link SufficientNodes} as a condition, Events and metrics. It never waits for a workload cluster. */
final class ConditionReconciler implements Reconciler {
    /** Also the least time between writes that change only the counts: each wakes Cluster API's controllers. */
    private static final Duration RECHECK = Duration.ofSeconds(5);

    private final Surroundings around;
    private final Map<Key, Instant> lastWrites = new ConcurrentHashMap<>();

    ConditionReconciler(Surroundings around) {
        this.around = around;
    }

    @Override
    public String name() {
        return "sufficient-nodes";
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(around.fleet().clusters().cache().keys());
    }

    @Override
    public Result reconcile(Key key) {
        Fleet fleet = around.fleet();
        Cluster cluster = fleet.clusters()
                .cache()
                .get(key)
                .filter(Surroundings::isChecked)
                .orElse(null);
        if (cluster == null) {
            around.metrics().notJudged(key);
            lastWrites.remove(key);
            return Result.UNCHANGED;
        }
        Optional<Sight> sight = around.sights().apply(cluster);
        if (sight.isEmpty() || !fleet.fresh()) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        Instant now = around.clock().instant();
        Census census = Census.of(fleet.deploymentsOf(key), fleet.machinesOf(key), sight.get());
        Report report = new SufficientNodes(census, sight.get())
                .judge(cluster.sufficientNodes(), around.settings().progressDeadline(), now);
        around.metrics().judged(key, report);
        Result result = publish(cluster, report, now);
        return report.state() == HealthState.PROGRESSING ? result.recheckAfter(RECHECK) : result;
    }

    private Result publish(Cluster cluster, Report report, Instant now) {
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
                ClusterConditions.write(around.api(), cluster, wanted, fine ? "Info" : "Error");
        if (change == ClusterConditions.Change.NONE) {
            return Result.UNCHANGED;
        }
        lastWrites.put(cluster.key(), now);
        if (change == ClusterConditions.Change.VERDICT && fine) {
            around.events().normal(cluster.subject(), reason, report.detail());
        } else if (change == ClusterConditions.Change.VERDICT) {
            around.events().warning(cluster.subject(), reason, report.detail());
        }
        return Result.UPDATED;
    }
}
