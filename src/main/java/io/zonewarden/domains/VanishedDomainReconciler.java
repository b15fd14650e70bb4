package io.zonewarden.domains;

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
        if (after.isEmpty()) {
            stored.ifPresent(record -> record.delete(api));
            return stored.isPresent() ? Result.UPDATED : Result.UNCHANGED;
        }
        if (after.equals(before)) {
            return Result.UNCHANGED;
        }
        VanishedDomains.RECORDS.store(api, namespace, snapshot.cluster(), after, stored);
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
