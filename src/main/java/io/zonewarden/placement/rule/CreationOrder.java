package io.zonewarden.placement.rule;

import java.time.Instant;
import java.util.Comparator;

/** Orders Machines oldest first. Timestamps are whole seconds, so the name breaks ties, as in Cluster API. */
public record CreationOrder(Instant created, String name) implements Comparable<CreationOrder> {
    private static final Comparator<CreationOrder> ORDER =
            Comparator.comparing(CreationOrder::created).thenComparing(CreationOrder::name);

    @Override
    public int compareTo(CreationOrder other) {
        return ORDER.compare(this, other);
    }
}
