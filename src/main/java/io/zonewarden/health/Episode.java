package io.zonewarden.health;

import java.time.Instant;
import java.util.Optional;

/**
 * A back-off with its history. One that has ended is remembered for a while, so that a repeat lasts longer and the
 * same evidence does not count twice.
 *
 * @param began when it was imposed or last renewed
 */
record Episode(BackOff backOff, Cause cause, Instant began, Optional<Instant> ended) {
    enum Cause {
        /** New Machines failed, or got no Node in time. */
        LAUNCHES,
        /** Most Nodes are not ready. */
        NODES
    }

    String domain() {
        return backOff.domain();
    }

    boolean active() {
        return ended.isEmpty();
    }

    Episode endedAt(Instant now) {
        return new Episode(backOff, cause, began, Optional.of(now));
    }
}
