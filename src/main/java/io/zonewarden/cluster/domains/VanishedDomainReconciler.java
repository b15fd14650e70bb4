package io.zonewarden.cluster.domains;

import static java.util.function.Predicate.not;

import io.zonewarden.cluster.domains.VanishedDomains.Absence;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each Cluster's record of {@link VanishedDomains}. Every write is conditional on the record as it was read. */
record VanishedDomainReconciler(
        KubeApi api, String namespace, CachedClusters clusters, EventRecorder events, Duration gracePeriod)
        implements Reconciler {

    @Override
    public String name() {
        return "vanished-domains";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listenToContexts(enqueue);
    }

    @Override
    public Collection<Key> keys() {
        return clusters.clusters();
    }

    @Override
    public Result reconcile(Key key) {
        if (!clusters.clusterApi().fresh()) {
            return Result.UNCHANGED.recheckAfter(Duration.ofSeconds(2));
        }
        ClusterState state = clusters.read(key).orElse(null);
        if (state == null) {
            return Result.UNCHANGED;
        }
        Optional<ClusterRecord<Map<String, Absence>>> stored = state.context().stored(VanishedDomains.RECORDS);
        Map<String, Absence> before =
                state.context().recorded(VanishedDomains.RECORDS).orElse(Map.of());
        Map<String, Absence> after = VanishedDomains.in(state, gracePeriod);
        if (!VanishedDomains.RECORDS.sync(
                api, namespace, state.cluster(), Optional.of(after).filter(not(Map::isEmpty)), stored)) {
            return Result.UNCHANGED;
        }
        after.forEach((domain, absence) -> {
            if (!before.containsKey(domain)) {
                events.warning(
                        state.cluster().subject(),
                        "DomainVanished",
                        "Workers run in %s, which the Cluster does not publish. Until %s none is moved, or preferred in a scale-down."
                                .formatted(domain, absence.graceEnds()));
            }
        });
        return Result.UPDATED;
    }
}
