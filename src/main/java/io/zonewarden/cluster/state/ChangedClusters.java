package io.zonewarden.cluster.state;

import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The Clusters that have changed since the last look, for periodic work that must not walk the whole fleet. */
public final class ChangedClusters {
    private final Set<Key> changed = ConcurrentHashMap.newKeySet();
    private final CachedClusters clusters;

    /** Create it at start-up. */
    public ChangedClusters(CachedClusters clusters) {
        this.clusters = clusters;
        clusters.listen(changed::add);
    }

    /** For what time alone changes. */
    public void addAll() {
        changed.addAll(clusters.keys());
    }

    /** A Cluster that changes meanwhile is there again the next time. It may be gone. */
    public void drain(Consumer<Key> work) {
        for (Key cluster : List.copyOf(changed)) {
            changed.remove(cluster);
            work.accept(cluster);
        }
    }
}
