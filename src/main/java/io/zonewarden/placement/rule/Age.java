package io.zonewarden.placement.rule;

import java.time.Instant;
import java.util.Comparator;

/** Orders Machines oldest first. Timestamps are whole seconds, so the name breaks ties, as in Cluster API. */
public record Age(Instant created, String name) implements Comparable<Age> {
    private static final Comparator<Age> ORDER =
            Comparator.comparing(Age::created).thenComparing(Age::name);

    @Override
    public int compareTo(Age other) {
        return ORDER.compare(this, other);
    }
}
