package io.zonewarden.placement.ledger;

import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A domain promised to a Machine that may not be stored yet. The Machine carries the id in an annotation, since at
 * admission it has no UID and often no name.
 *
 * @param machineName "" with {@code generateName}
 * @param controller the UID of the owner whose controller asked, or "" when anyone else did
 * @param verified as in {@link ReservationRequest}. A verified claim is decided as if the other reservations were not there
 */
public record Reservation(
        String id,
        SpreadGroup group,
        String domain,
        String machineName,
        String controller,
        Instant expires,
        boolean verified) {

    /**
     * The API server gives a create 60 seconds, and a fresh cache lags by at most 25. The rest allows for the
     * difference between replicas' clocks.
     */
    public static final Duration LIFETIME = Duration.ofMinutes(2);

    /** A new, modifiable set. */
    static Set<String> ids(List<Reservation> reservations) {
        return reservations.stream().map(Reservation::id).collect(Collectors.toCollection(HashSet::new));
    }

    static List<Reservation> without(List<Reservation> reservations, Set<String> ids) {
        return reservations.stream().filter(entry -> !ids.contains(entry.id())).toList();
    }

    Reservation asVerified() {
        return new Reservation(id, group, domain, machineName, controller, expires, true);
    }

    boolean isLive(Instant now) {
        return expires.isAfter(now);
    }

    /** The tilde sorts a reservation after the stored Machines of the same second. */
    CreationOrder age() {
        return new CreationOrder(expires.minus(LIFETIME), "~" + id);
    }
}
