package io.zonewarden.domains;

import static java.util.function.Predicate.not;

import io.zonewarden.capi.ClusterRecord;
import io.zonewarden.domains.VanishedDomains.Absence;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each Cluster's record of {@link VanishedDomains}. Every write is conditional on the record as it was read. */
record VanishedDomainReconciler(
        KubeApi api, String namespace, CachedSnapshots snapshots, Events events, Duration gracePeriod)
        implements Reconciler {

    @Override
    public String name() {
        return "vanished-domains";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        snapshots.listenToContexts(enqueue);
    }

    @Override
    public Collection<Key> keys() {
        return snapshots.clusters();
    }

    @Override
    public Result reconcile(Key key) {
        if (!snapshots.fleet().fresh()) {
            return Result.UNCHANGED.recheckAfter(Duration.ofSeconds(2));
        }
        ClusterSnapshot snapshot = snapshots.read(key).orElse(null);
        if (snapshot == null) {
            return Result.UNCHANGED;
        }
        Optional<ClusterRecord<Map<String, Absence>>> stored =
                snapshot.context().stored(VanishedDomains.RECORDS);
        Map<String, Absence> before =
                snapshot.context().recorded(VanishedDomains.RECORDS).orElse(Map.of());
        Map<String, Absence> after = VanishedDomains.in(snapshot, gracePeriod);
        if (!VanishedDomains.RECORDS.sync(
                api, namespace, snapshot.cluster(), Optional.of(after).filter(not(Map::isEmpty)), stored)) {
            return Result.UNCHANGED;
        }
        after.forEach((domain, absence) -> {
            if (!before.containsKey(domain)) {
                events.warning(
                        snapshot.cluster().subject(),
                        "DomainVanished",
                        "Workers run in %s, which the Cluster does not publish. Until %s none is moved, or preferred in a scale-down."
                                .formatted(domain, absence.graceEnds()));
            }
        });
        return Result.UPDATED;
    }
}
