package io.zonewarden.placement.ledger;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides a batch against a ledger that has just been read, looking at live Machines where the cache will not do. */
public final class BatchPlacer {
    /** Beyond so many, one list costs less than a read of each Machine. */
    private static final int MAX_READS = 8;

    private final ObservedReservations observed;
    private final LiveMachines live;
    private final Clock clock;

    public BatchPlacer(ObservedReservations observed, LiveMachines live, Clock clock) {

        this.observed = observed;
        this.live = live;
        this.clock = clock;
    }

    /** @param trustCache false when the ledger may lack reservations that the cache has not caught up with */
    Batch decide(
            Key cluster,
            List<ReservationRequest> requests,
            List<Reservation> held,
            boolean trustCache,
            Instant deadline) {
        // Taken before any live read: a Machine that the watch shows later may be missing from that read.
        List<Reservation> unseen = observed.read(
                cluster,
                (counts, seen) ->
                        held.stream().filter(entry -> !seen.test(entry.id())).toList());
        Set<String> controllers = requests.stream()
                .map(ReservationRequest::controller)
                .filter(uid -> !uid.isEmpty())
                .collect(Collectors.toSet());
        Set<String> retried = requests.stream()
                .map(ReservationRequest::machineName)
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
        boolean verified = requests.stream().allMatch(ReservationRequest::verified);
        // A controller creates one Machine at a time, so by now its earlier ones are stored or were refused. A claim
        // that may be forged does not show that of a real reservation.
        List<Reservation> settled = unseen.stream()
                .filter(entry -> controllers.contains(entry.controller()) && !retried.contains(entry.machineName()))
                .filter(entry -> verified || !entry.verified())
                .toList();
        if (!trustCache
                || !live.cacheIsFresh()
                || settled.size() > MAX_READS
                || settled.stream().anyMatch(entry -> entry.machineName().isEmpty())) {
            return fromList(requests, held, unseen, settled, live.machines(cluster, until(deadline)));
        }
        // Those that are left of them have a Machine, and so were real.
        List<Reservation> standing = without(held, refused(cluster, settled, deadline)).stream()
                .map(entry -> verified && settled.contains(entry) ? entry.asVerified() : entry)
                .toList();
        if (requests.stream().anyMatch(request -> request.group().controlPlane())) {
            List<Machine> machines = new ArrayList<>(live.cachedMachines(cluster));
            machines.removeIf(Machine::controlPlane);
            machines.addAll(live.controlPlane(cluster, until(deadline)));
            return fromList(requests, standing, unseen, List.of(), machines);
        }
        return fromCache(cluster, requests, standing);
    }

    Batch fromCache(Key cluster, List<ReservationRequest> requests, List<Reservation> held) {
        return observed.read(cluster, (counts, seen) -> Batch.of(requests, held, counts, seen, clock.instant()));
    }

    private Batch fromList(
            List<ReservationRequest> requests,
            List<Reservation> held,
            List<Reservation> unseen,
            List<Reservation> settled,
            List<Machine> machines) {
        Set<String> pending = Reservation.ids(unseen);
        machines.forEach(machine -> pending.remove(machine.annotation(Marks.RESERVATION)));
        List<Reservation> refused =
                settled.stream().filter(entry -> pending.contains(entry.id())).toList();
        Set<String> seen = Reservation.ids(held);
        seen.removeAll(pending);
        return Batch.of(requests, without(held, refused), MachineCounts.of(machines), seen::contains, clock.instant());
    }

    private List<Reservation> refused(Key cluster, List<Reservation> settled, Instant deadline) {
        Predicate<Reservation> stored = entry -> live.machine(cluster.sibling(entry.machineName()), until(deadline))
                .filter(machine -> machine.annotation(Marks.RESERVATION).equals(entry.id()))
                .isPresent();
        return settled.stream().filter(stored.negate()).toList();
    }

    private Duration until(Instant deadline) {
        return Duration.between(clock.instant(), deadline);
    }

    private static List<Reservation> without(List<Reservation> held, List<Reservation> refused) {
        return refused.isEmpty() ? held : Reservation.without(held, Reservation.ids(refused));
    }
}
