package io.zonewarden.placement.ledger;

import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Threads;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Writes every choice to the Cluster's ledger before anyone hears of it: read, decide, compare-and-swap, and start
 * again if another replica wrote first. When that cannot be done in time, it decides from what this replica knows.
 */
public final class Reserver {
    private static final Logger LOG = Logger.getLogger(Reserver.class);
    private static final long PAUSE_AFTER_FAULT_MILLIS = 100;
    /** Short enough that a request lost on a dead connection can be made again. */
    private static final Duration LONGEST_REQUEST = Duration.ofMillis(2_500);
    /** No honest entry expires later than this, so one from a clock far ahead does not stand for ever. */
    private static final Duration LONGEST_LIFETIME = Reservation.LIFETIME.multipliedBy(2);

    /** The ledger as last seen, and our reservations that it lacks. */
    private record Memory(List<Reservation> recorded, List<Reservation> unrecorded) {
        static final Memory NONE = new Memory(List.of(), List.of());
    }

    private final Map<Key, Memory> memories = new ConcurrentHashMap<>();
    private final LedgerStore store;
    private final Bookkeeper bookkeeper;
    private final LedgerMetrics metrics;
    private final Clock clock;

    public Reserver(LedgerStore store, Bookkeeper bookkeeper, LedgerMetrics metrics, Clock clock) {
        this.store = store;
        this.bookkeeper = bookkeeper;
        this.metrics = metrics;
        this.clock = clock;
    }

    /** One grant for each claim. Calls for one Cluster must not overlap. */
    List<Grant> reserve(Key cluster, List<Claim> claims) {
        Instant deadline = claims.stream()
                .map(Claim::deadline)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        String obstacle = "it was busy until the deadline";
        while (clock.instant().isBefore(deadline) && !Thread.currentThread().isInterrupted()) {
            try {
                Optional<List<Grant>> grants = attempt(cluster, claims, deadline);
                if (grants.isPresent()) {
                    return grants.get();
                }
            } catch (ApiException e) {
                obstacle = e.getMessage();
                if (!e.isTransient()) {
                    break;
                }
                Threads.sleep(PAUSE_AFTER_FAULT_MILLIS);
            }
        }
        return fallBack(cluster, claims, obstacle);
    }

    /** Drops what is remembered of Clusters whose reservations have all expired. */
    public void forgetExpired() {
        Instant now = clock.instant();
        memories.values()
                .removeIf(memory -> Stream.concat(memory.recorded().stream(), memory.unrecorded().stream())
                        .noneMatch(entry -> entry.isLive(now)));
    }

    /** Empty when another replica wrote first. */
    private Optional<List<Grant>> attempt(Key cluster, List<Claim> claims, Instant deadline) {
        LedgerStore.Ledger ledger = store.read(cluster, patience(deadline));
        Memory memory = memories.getOrDefault(cluster, Memory.NONE);
        memory = new Memory(ledger.corrupt() ? memory.recorded() : ledger.reservations(), memory.unrecorded());
        memories.put(cluster, memory);
        Booking booking = bookkeeper.book(cluster, claims, held(memory, claims), !ledger.corrupt(), deadline);
        if (booking.grants().stream().allMatch(grant -> grant.reservation().isEmpty())) {
            return Optional.of(booking.grants());
        }
        Memory next = fit(booking.reservations(), memory);
        if (ledger.corrupt() || !next.recorded().equals(ledger.reservations())) {
            boolean won = store.compareAndSwap(cluster, ledger.revision(), next.recorded(), patience(deadline));
            metrics.wrote(won);
            if (!won) {
                return Optional.empty();
            }
        }
        if (ledger.corrupt()) {
            metrics.corrupt();
            LOG.warnf("replaced the corrupt ledger of Cluster %s", cluster);
        }
        memories.put(cluster, next);
        return Optional.of(withCaveat(
                booking, next, true, "it is full, at " + LedgerStore.CAPACITY + " reservations in two minutes"));
    }

    private Duration patience(Instant deadline) {
        Duration left = Duration.between(clock.instant(), deadline);
        return left.compareTo(LONGEST_REQUEST) < 0 ? left : LONGEST_REQUEST;
    }

    private List<Grant> fallBack(Key cluster, List<Claim> claims, String obstacle) {
        Memory memory = memories.getOrDefault(cluster, Memory.NONE);
        Booking booking = bookkeeper.fromCache(cluster, claims, held(memory, claims));
        Map<Boolean, List<Reservation>> isRecorded = booking.reservations().stream()
                .collect(Collectors.partitioningBy(new HashSet<>(memory.recorded())::contains));
        Memory next = new Memory(isRecorded.getOrDefault(true, List.of()), isRecorded.getOrDefault(false, List.of()));
        memories.put(cluster, next);
        return withCaveat(booking, next, false, obstacle);
    }

    /** The live entries, less any that these claims left behind in a write whose answer was lost. */
    private List<Reservation> held(Memory memory, List<Claim> claims) {
        Instant now = clock.instant();
        Instant horizon = now.plus(LONGEST_LIFETIME);
        Map<String, Reservation> held = new LinkedHashMap<>();
        Stream.concat(memory.recorded().stream(), memory.unrecorded().stream())
                .filter(entry -> entry.isLive(now) && entry.expires().isBefore(horizon))
                .forEach(entry -> held.put(entry.id(), entry));
        claims.forEach(claim -> held.remove(claim.id()));
        return List.copyOf(held.values());
    }

    /** What the ledger already holds stays in it; the rest joins while there is room. */
    private static Memory fit(List<Reservation> reservations, Memory before) {
        if (reservations.size() <= LedgerStore.CAPACITY) {
            return new Memory(reservations, List.of());
        }
        Set<String> recorded = Reservation.ids(before.recorded());
        List<Reservation> ordered = new ArrayList<>(reservations);
        ordered.sort(Comparator.comparing(entry -> !recorded.contains(entry.id())));
        return new Memory(
                ordered.subList(0, LedgerStore.CAPACITY), ordered.subList(LedgerStore.CAPACITY, ordered.size()));
    }

    private List<Grant> withCaveat(Booking booking, Memory memory, boolean ledgerWasRead, String obstacle) {
        Set<String> unrecorded = Reservation.ids(memory.unrecorded());
        List<Grant> grants = new ArrayList<>();
        for (Grant grant : booking.grants()) {
            if (ledgerWasRead && !unrecorded.contains(grant.reservation())) {
                grants.add(grant);
            } else {
                metrics.fellBack(ledgerWasRead);
                grants.add(new Grant(grant.choice(), grant.reservation(), Optional.of(obstacle)));
            }
        }
        return grants;
    }
}
