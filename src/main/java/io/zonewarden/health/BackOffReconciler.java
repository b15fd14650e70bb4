package io.zonewarden.health;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Resource;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps each Cluster's {@link BackOffRecord}. Every write is conditional, so a stale cache or leader changes nothing. */
final class BackOffReconciler implements Reconciler {
    /** While anything waits on the clock. A look costs no request. */
    private static final Duration RECHECK = Duration.ofSeconds(2);

    private final Surroundings around;
    private final Cache<BackOffRecord> records;
    private final String namespace;

    BackOffReconciler(Surroundings around, Cache<BackOffRecord> records, String namespace) {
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
                        records.values().stream().map(BackOffRecord::cluster))
                .collect(Collectors.toSet());
    }

    @Override
    public Result reconcile(Key key) {
        if (!around.fleet().fresh()) {
            return Result.UNCHANGED.recheckAfter(RECHECK);
        }
        Optional<BackOffRecord> stored = records.get(BackOffRecord.keyOf(namespace, key));
        Cluster cluster = around.fleet().clusters().cache().get(key).orElse(null);
        if (cluster == null) {
            around.metrics().backingOff(key, List.of());
            stored.ifPresent(record -> delete(key, record));
            return stored.isPresent() ? Result.UPDATED : Result.UNCHANGED;
        }
        List<Member> members = members(cluster);
        List<Episode> before = stored.map(record -> record.episodesOf(cluster)).orElse(List.of());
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

    private void store(Cluster cluster, Optional<BackOffRecord> stored, List<Episode> episodes) {
        ObjectNode configMap = BackOffRecord.configMap(namespace, cluster, episodes);
        if (stored.isEmpty()) {
            around.api().create(Resource.CONFIG_MAPS, configMap);
        } else if (episodes.isEmpty()) {
            delete(cluster.key(), stored.get());
        } else {
            configMap
                    .withObject("/metadata")
                    .put("resourceVersion", stored.get().resourceVersion());
            around.api().update(Resource.CONFIG_MAPS.at(Key.of(configMap)), configMap);
        }
    }

    private void delete(Key cluster, BackOffRecord record) {
        try {
            around.api()
                    .delete(
                            Resource.CONFIG_MAPS.at(BackOffRecord.keyOf(namespace, cluster)),
                            record.uid(),
                            record.resourceVersion());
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
