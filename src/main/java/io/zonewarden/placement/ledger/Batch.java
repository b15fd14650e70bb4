package io.zonewarden.placement.ledger;

import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementRule;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A batch of claims, decided in order against the stored Machines plus the reservations whose Machine is not among
 * them.
 *
 * @param results one for each claim
 * @param reservations what the ledger should hold afterwards, oldest first
 */
record Batch(List<ReservationResult> results, List<Reservation> reservations) {

    /** @param seen whether {@code stored} accounts for the reservation with this id */
    static Batch of(
            List<ReservationRequest> requests,
            List<Reservation> held,
            MachineCounts stored,
            Predicate<String> seen,
            Instant now) {
        Builder builder = new Builder(stored, seen, now);
        held.forEach(builder::hold);
        List<ReservationResult> results = new ArrayList<>();
        requests.forEach(request -> results.add(builder.decide(request)));
        return new Batch(results, List.copyOf(builder.byId.values()));
    }

    /** A retry has the name of its first attempt. A forged review must not pass for the retry of a real one. */
    private record Attempt(String machineName, boolean verified) {}

    private static final class Builder {
        /** Bounds the memory, and the time of each batch, under a flood of forged reviews. */
        private static final int MAX_UNVERIFIED = 2 * LedgerStore.CAPACITY;

        private final Map<String, Reservation> byId = new LinkedHashMap<>();
        private final Map<Attempt, Reservation> unseenByName = new LinkedHashMap<>();
        private final MachineCounts verified = new MachineCounts();
        private final MachineCounts unverified = new MachineCounts();
        private final MachineCounts stored;
        private final Predicate<String> seen;
        private final Instant now;

        Builder(MachineCounts stored, Predicate<String> seen, Instant now) {
            this.stored = stored;
            this.seen = seen;
            this.now = now;
        }

        ReservationResult decide(ReservationRequest request) {
            // Only one Machine of a name can be stored, so a retry takes the place of its earlier attempt.
            Optional<Reservation> earlier =
                    Optional.ofNullable(unseenByName.get(new Attempt(request.machineName(), request.verified())));
            earlier.ifPresent(this::release);
            List<MachineCounts> counted =
                    request.verified() ? List.of(stored, verified) : List.of(stored, verified, unverified);
            PlacementRule rule = new PlacementRule(request.constraints(), request.group(), counted, now);
            Optional<Reservation> kept = earlier.filter(attempt ->
                    attempt.group().equals(request.group()) && rule.eligible().contains(attempt.domain()));
            Choice choice = kept.<Choice>map(attempt -> rule.placed(attempt.domain(), "reserved by an earlier attempt"))
                    .orElseGet(rule::choose);
            boolean flooded = !request.verified() && byId.size() >= MAX_UNVERIFIED;
            if (!request.binding() || flooded || !(choice instanceof Choice.Placed placed)) {
                earlier.ifPresent(this::hold);
                return new ReservationResult(choice, "", Optional.empty());
            }
            String id = kept.map(Reservation::id).orElse(request.id());
            Instant expires = now.truncatedTo(ChronoUnit.SECONDS).plus(Reservation.LIFETIME);
            hold(new Reservation(
                    id,
                    request.group(),
                    placed.domain(),
                    request.machineName(),
                    request.controller(),
                    expires,
                    request.verified()));
            return new ReservationResult(choice, id, Optional.empty());
        }

        void hold(Reservation reservation) {
            byId.put(reservation.id(), reservation);
            if (!seen.test(reservation.id())) {
                countsOf(reservation).add(reservation.group(), reservation.domain(), reservation.age());
                if (!reservation.machineName().isEmpty()) {
                    unseenByName.put(new Attempt(reservation.machineName(), reservation.verified()), reservation);
                }
            }
        }

        private void release(Reservation reservation) {
            byId.remove(reservation.id());
            unseenByName.remove(new Attempt(reservation.machineName(), reservation.verified()));
            countsOf(reservation).remove(reservation.group(), reservation.domain(), reservation.age());
        }

        private MachineCounts countsOf(Reservation reservation) {
            return reservation.verified() ? verified : unverified;
        }
    }
}
