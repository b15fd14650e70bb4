package io.zonewarden.kube;

import io.zonewarden.json.Key;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;

/** Level-based: key in, desired state computed, smallest write out. Runs on the elected leader. */
public interface Reconciler {
    /** The {@code reconciler} label of its metrics. */
    String name();

    /** Every key that a full reconciliation must visit. Read from caches. */
    Collection<Key> keys();

    /**
     * Brings one key's objects to their desired state, writing nothing when they are there already. The object may be
     * gone. No two calls for one key overlap. After an exception the key is tried again with back-off.
     */
    Result reconcile(Key key);

    /** Whether anything was written, and when to look again even if no event comes. */
    record Result(boolean wrote, Optional<Duration> recheck) {
        public static final Result UNCHANGED = new Result(false, Optional.empty());
        public static final Result UPDATED = new Result(true, Optional.empty());

        public Result recheckAfter(Duration delay) {
            return new Result(wrote, Optional.of(delay));
        }
    }
}
