package io.zonewarden.cluster.state;

import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;

/** A controller whose key is a Cluster, and whose pass begins with that Cluster's cached state. */
public abstract class ClusterReconciler implements Reconciler {
    /** It costs no request. */
    private static final Duration WHILE_STALE = Duration.ofSeconds(1);

    protected final CachedClusters clusters;
    private final String name;

    protected ClusterReconciler(String name, CachedClusters clusters) {
        this.name = name;
        this.clusters = clusters;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listen(enqueue);
    }

    @Override
    public final Duration debounce() {
        return BURST;
    }

    @Override
    public Collection<Key> keys() {
        return clusters.keys();
    }

    @Override
    public final Result reconcile(Key key) {
        Optional<ClusterState> state = clusters.read(key);
        if (state.isEmpty()) {
            forget(key);
            return Result.UNCHANGED;
        }
        return state.get().objects().fresh() ? reconcile(state.get()) : reconcileStale(state.get());
    }

    protected abstract Result reconcile(ClusterState state);

    /** Stale caches are no evidence, so a controller that reads nothing live before it writes must wait. */
    protected Result reconcileStale(ClusterState state) {
        return Result.UNCHANGED.recheckAfter(WHILE_STALE);
    }

    /** The Cluster has gone. */
    protected void forget(Key cluster) {}
}
