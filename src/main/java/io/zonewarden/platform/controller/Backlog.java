package io.zonewarden.platform.controller;

import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;

/** When a zone fails under a fleet, the API server is what limits us. Writes that only report then let the others by. */
public final class Backlog {
    /** When a report that has waited should ask again. */
    public static final Duration RECHECK = Duration.ofSeconds(5);

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    private final ExpiringMap<Key, Instant> waitingSince;
    private final BooleanSupplier behind;
    private final InstantSource clock;

    /** @param behind whether urgent work waits for a worker */
    public Backlog(BooleanSupplier behind, InstantSource clock) {
        this.waitingSince = new ExpiringMap<>(LONGEST_WAIT.multipliedBy(2), clock);
        this.behind = behind;
        this.clock = clock;
    }

    /** Whether a report on this object should wait. A backlog that never ends delays it, and does not stop it. */
    public boolean holdsUp(Key object) {
        return behind.getAsBoolean()
                && waitingSince.get(object, clock::instant).plus(LONGEST_WAIT).isAfter(clock.instant());
    }
}
