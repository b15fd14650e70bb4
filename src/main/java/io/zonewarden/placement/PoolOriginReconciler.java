package io.zonewarden.placement;

import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.LeaderLease;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.placement.rule.PoolOrigin;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.ClusterSnapshot;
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
    private final CachedSnapshots snapshots;
    private volatile Optional<Instant> installed = Optional.empty();

    PoolOriginReconciler(KubeApi api, String namespace, CachedSnapshots snapshots) {
        this.api = api;
        this.namespace = namespace;
        this.snapshots = snapshots;
    }

    @Override
    public String name() {
        return "pool-origins";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        snapshots.listen(enqueue);
    }

    @Override
    public Duration debounce() {
        return BURST;
    }

    @Override
    public Collection<Key> keys() {
        return snapshots.clusters();
    }

    @Override
    public Result reconcile(Key key) {
        if (!snapshots.fleet().fresh() || !snapshots.fleet().sets().fresh()) {
            return Result.UNCHANGED.recheckAfter(Duration.ofSeconds(2));
        }
        ClusterSnapshot snapshot =
                snapshots.read(key).filter(found -> !found.cluster().deleting()).orElse(null);
        if (snapshot == null) {
            return Result.UNCHANGED;
        }
        Map<String, PoolOrigin> origins = PoolOrigin.in(snapshot, this::installed);
        boolean wrote = PoolOrigin.RECORDS.sync(
                api,
                namespace,
                snapshot.cluster(),
                Optional.of(origins).filter(any -> !any.isEmpty()),
                snapshot.context().stored(PoolOrigin.RECORDS));
        return wrote ? Result.UPDATED : Result.UNCHANGED;
    }

    private Instant installed() {
        if (installed.isEmpty()) {
            installed = LeaderLease.firstStart(api, namespace);
        }
        return installed.orElse(Instant.EPOCH);
    }
}
