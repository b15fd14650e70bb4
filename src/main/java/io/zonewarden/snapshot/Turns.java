package io.zonewarden.snapshot;

import io.zonewarden.json.Key;
import io.zonewarden.kube.Reconciler;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Lets one controller at a time spend a Cluster's budget, from its live read to its last write. None waits for another. */
public final class Turns {
    private static final Duration RETRY = Duration.ofMillis(250);

    private final Set<Key> taken = ConcurrentHashMap.newKeySet();

    Turns() {}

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
