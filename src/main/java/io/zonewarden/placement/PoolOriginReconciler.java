package io.zonewarden.placement;

import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PoolOrigin;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each Cluster's record of {@link PoolOrigin}s, in every mode, since the mode may change. */
final class PoolOriginReconciler implements Reconciler {
    private final KubeApi api;
    private final String namespace;
    private final CachedClusters clusters;
    private volatile Optional<Instant> installed = Optional.empty();

    PoolOriginReconciler(KubeApi api, String namespace, CachedClusters clusters) {
        this.api = api;
        this.namespace = namespace;
        this.clusters = clusters;
    }

    @Override
    public String name() {
        return "pool-origins";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listen(enqueue);
    }

    @Override
    public Duration debounce() {
        return BURST;
    }

    @Override
    public Collection<Key> keys() {
        return clusters.clusters();
    }

    @Override
    public Result reconcile(Key key) {
        if (!clusters.clusterApi().fresh() || !clusters.clusterApi().sets().fresh()) {
            return Result.UNCHANGED.recheckAfter(Duration.ofSeconds(2));
        }
        ClusterState state =
                clusters.read(key).filter(found -> !found.cluster().deleting()).orElse(null);
        if (state == null) {
            return Result.UNCHANGED;
        }
        Map<String, PoolOrigin> origins = PoolOrigin.in(state, this::installed);
        boolean wrote = PoolOrigin.RECORDS.sync(
                api,
                namespace,
                state.cluster(),
                Optional.of(origins).filter(any -> !any.isEmpty()),
                state.context().stored(PoolOrigin.RECORDS));
        return wrote ? Result.UPDATED : Result.UNCHANGED;
    }

    private Instant installed() {
        if (installed.isEmpty()) {
            installed = LeaderLease.firstStart(api, namespace);
        }
        return installed.orElse(Instant.EPOCH);
    }
}
