package io.zonewarden.resilience.disruption;

import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets one controller at a time spend a Cluster's budget, from its live read to its last write. None waits for another. */
public final class ClusterLock {
    private static final Duration RETRY = Duration.ofMillis(250);

    private final Set<Key> taken = ConcurrentHashMap.newKeySet();

    public ClusterLock() {}

    /** Does the work now, or asks to be called again. */
    public Reconciler.Result take(Key cluster, Supplier<Reconciler.Result> work) {
        if (!taken.add(cluster)) {
            return Reconciler.Result.UNCHANGED.recheckAfter(RETRY);
        }
        try {
            return work.get();
        } finally {
            taken.remove(cluster);
        }
    }
}
