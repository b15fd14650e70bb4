package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterRecord;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Reconciler;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps each Cluster's record of back-offs. Every write is conditional, so a stale cache or leader changes nothing. */
final class BackOffReconciler implements Reconciler {
    /** While anything waits on the clock. A look costs no request. */
    private static final Duration RECHECK = Duration.ofSeconds(2);

    private final Surroundings around;
    private final Cache<ClusterRecord<List<Episode>>> records;
    private final String namespace;

    BackOffReconciler(Surroundings around, Cache<ClusterRecord<List<Episode>>> records, String namespace) {
        this.around = around;
        this.records = records;
        this.namespace = namespace;
    }

    @Override
    public String name() {
        return "back-off";
    }

    @Override
    public Collection<Key> keys() {
        return Stream.concat(
                        around.fleet().clusters().cache().keys().stream(),
                        records.values().stream().map(ClusterRecord::cluster))
                .collect(Collectors.toSet());
    }

    @Override
    public Result reconcile(Key key) {
        if (!around.fleet().fresh()) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        Optional<ClusterRecord<List<Episode>>> stored = records.get(BackOffFormat.RECORDS.keyOf(namespace, key));
        Cluster cluster = around.fleet().clusters().cache().get(key).orElse(null);
        if (cluster == null) {
            around.metrics().backingOff(key, List.of());
            stored.ifPresent(this::delete);
            return stored.isPresent() ? Result.UPDATED : Result.UNCHANGED;
        }
        List<Member> members = members(cluster);
        List<Episode> before = stored.flatMap(record -> record.about(cluster)).orElse(List.of());
        BackOffDecision decision = new BackOffDecision(
                cluster.domainNames(),
                members,
                before,
                around.settings(),
                around.clock().instant());
        List<Episode> after = decision.episodes();
        boolean differs = after.isEmpty() ? stored.isPresent() : !after.equals(before);
        if (differs) {
            store(cluster, stored, after);
            decision.changes().forEach(change -> announce(cluster, change));
        }
        around.metrics().backingOff(key, after);
        Result result = differs ? Result.UPDATED : Result.UNCHANGED;
        boolean waiting = after.stream().anyMatch(Episode::active)
                || members.stream()
                        .anyMatch(member -> member.joining() || member.node().down());
        return waiting ? result.recheckAfter(RECHECK) : result;
    }

    /** A paused Cluster gives no evidence, so its back-offs run out and none begins. */
    private List<Member> members(Cluster cluster) {
        if (!Surroundings.isChecked(cluster)) {
            return List.of();
        }
        Sight sight = around.sights().apply(cluster).orElseGet(Sight.SecondHand::new);
        return around.fleet().machinesOf(cluster.key()).stream()
                .map(machine -> Member.of(machine, sight))
                .toList();
    }

    private void store(Cluster cluster, Optional<ClusterRecord<List<Episode>>> stored, List<Episode> episodes) {
        if (episodes.isEmpty()) {
            stored.ifPresent(this::delete);
        } else {
            BackOffFormat.RECORDS.store(around.api(), namespace, cluster, episodes, stored);
        }
    }

    private void delete(ClusterRecord<List<Episode>> record) {
        try {
            record.delete(around.api());
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    private void announce(Cluster cluster, BackOffDecision.Change change) {
        if (change.imposed().isPresent()) {
            around.metrics().backOffs(change.imposed().get()).increment();
            around.events().warning(cluster.subject(), "DomainBackOff", change.message());
        } else {
            around.events().normal(cluster.subject(), "DomainBackOffLifted", change.message());
        }
    }
}
