package io.zonewarden.placement.ledger;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What this replica's watch has shown: each Cluster's counts, and which reservations have become Machines. Both are
 * read under one lock, or a Machine that arrives in between would count twice or not at all.
 */
public final class ObservedReservations implements Cache.Listener<Machine> {
    private final Map<Key, MachineCounts> countsByCluster = new HashMap<>();
    private final Set<String> present = new HashSet<>();
    /** A deleted Machine's reservation can outlive it, and must not count again. */
    private final ExpiringMap<String, Key> departed;

    public ObservedReservations(Clock clock) {
        this.departed = new ExpiringMap<>(Reservation.LIFETIME, clock);
    }

    @Override
    public synchronized void changed(Key key, @Nullable Machine before, @Nullable Machine after) {
        String was = before == null ? "" : before.annotation(Marks.RESERVATION);
        String is = after == null ? "" : after.annotation(Marks.RESERVATION);
        if (before != null) {
            countsByCluster.computeIfPresent(before.cluster(), (cluster, counts) -> {
                counts.remove(before);
                return counts.isEmpty() ? null : counts;
            });
        }
        if (after != null && !after.deleting()) {
            countsByCluster
                    .computeIfAbsent(after.cluster(), cluster -> new MachineCounts())
                    .add(after);
        }
        if (present.remove(was) && !was.equals(is)) {
            departed.put(was, key);
        }
        if (!is.isEmpty()) {
            present.add(is);
        }
    }

    /** Passes a Cluster's counts, and a test for reservations already seen. Both are valid only during the call. */
    public synchronized <T> T read(Key cluster, BiFunction<MachineCounts, Predicate<String>, T> reader) {
        MachineCounts counts = countsByCluster.get(cluster);
        return reader.apply(
                counts == null ? new MachineCounts() : counts, id -> present.contains(id) || departed.contains(id));
    }
}
