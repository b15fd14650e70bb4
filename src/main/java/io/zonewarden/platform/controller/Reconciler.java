package io.zonewarden.platform.controller;

import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;

/** Level-based: key in, desired state computed, smallest write out. Runs on the elected leader. */
public interface Reconciler {
    /** The debounce of a reconciler that reads a whole Cluster, whose Machines change in bursts. */
    Duration BURST = Duration.ofMillis(250);

    /** The {@code reconciler} label of its metrics. */
    String name();

    /** Subscribes to the changes that should queue a key. Called once, before the caches are filled. */
    default void watch(Consumer<Key> enqueue) {}

    /** How long a watched change waits in the queue, so that a burst of them shares one reconciliation. */
    default Duration debounce() {
        return Duration.ZERO;
    }

    /** How many keys it reconciles at once. The queue and its workers are its own. */
    default int workers() {
        return 2;
    }

    /** Whether reports should wait while its queue is long: see {@link Backlog}. */
    default boolean urgent() {
        return false;
    }

    /** Drops what only a leader may hold or report. May be called more than once. */
    default void leadershipEnded() {}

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
