package io.zonewarden.cluster.records;

import java.time.Instant;
import java.util.Optional;

/**
 * A back-off with its history. One that has ended is remembered for a while, so that a repeat lasts longer and the
 * same evidence does not count twice.
 *
 * @param began when it was imposed or last renewed
 */
public record BackOffEntry(BackOff backOff, Cause cause, Instant began, Optional<Instant> ended) {
    public enum Cause {
        /** New Machines failed, or got no Node in time. */
        LAUNCHES,
        /** Most Nodes were not ready. Only an earlier release wrote this, and an {@link Outage} takes it over. */
        NODES
    }

    public String domain() {
        return backOff.domain();
    }

    public String pool() {
        return backOff.scope().pool();
    }

    /** The same back-off, with what holds at present. */
    public BackOffEntry with(BackOff.Scope scope) {
        return new BackOffEntry(
                new BackOff(domain(), backOff.until(), backOff.strikes(), backOff.reason(), scope),
                cause,
                began,
                ended);
    }

    public boolean active() {
        return ended.isEmpty();
    }

    public BackOffEntry endedAt(Instant now) {
        return new BackOffEntry(backOff, cause, began, Optional.of(now));
    }
}
