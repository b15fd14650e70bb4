package io.zonewarden.placement.ledger;

import io.zonewarden.platform.json.Key;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Writes every choice to the Cluster's ledger before it is answered: decide, then compare-and-swap. {@link ReservationQueue}
 * tries again if another replica wrote first, and at a claim's deadline has it decided from what this replica knows.
 */
public final class LedgerWriter {
    private static final Logger LOG = Logger.getLogger(LedgerWriter.class);

    /** Short enough that a request lost on a dead connection can be made again. */
    private static final Duration LONGEST_REQUEST = Duration.ofMillis(2_500);

    /** An entry that expires later than this came from a clock far ahead, and is ignored. */
    private static final Duration LONGEST_LIFETIME = Reservation.LIFETIME.multipliedBy(2);

    private static final String FULL =
            "it is full, at " + LedgerStore.CAPACITY + " reservations or 1 MiB in two minutes";

    /**
     * A ledger as this replica last saw it.
     *
     * @param unrecorded our reservations that it lacks
     * @param unshared whether nobody else has written it lately, so that a write is worth trying without a read
     */
    private record View(List<Reservation> recorded, List<Reservation> unrecorded, String revision, boolean unshared) {
        static final View NONE = new View(List.of(), List.of(), "", true);

        Stream<Reservation> all() {
            return Stream.concat(recorded.stream(), unrecorded.stream());
        }

        /** With the batch's new reservations as unrecorded, and without those that it replaced or dropped. */
        View with(List<Reservation> reservations) {
            Map<Boolean, List<Reservation>> isRecorded =
                    reservations.stream().collect(Collectors.partitioningBy(new HashSet<>(recorded)::contains));
            return new View(
                    isRecorded.getOrDefault(true, List.of()),
                    isRecorded.getOrDefault(false, List.of()),
                    revision,
                    false);
        }
    }

    private final Map<Key, View> views = new ConcurrentHashMap<>();
    private final LedgerStore store;
    private final BatchPlacer batchPlacer;
    private final LedgerMetrics metrics;
    private final Clock clock;

    public LedgerWriter(LedgerStore store, BatchPlacer batchPlacer, LedgerMetrics metrics, Clock clock) {
        this.store = store;
        this.batchPlacer = batchPlacer;
        this.metrics = metrics;
        this.clock = clock;
    }

    /** Drops what is remembered of Clusters whose reservations have all expired. */
    public void forgetExpired() {
        Instant now = clock.instant();
        views.values().removeIf(view -> view.all().noneMatch(entry -> entry.isLive(now)));
    }

    Duration until(Instant deadline) {
        return Duration.between(clock.instant(), deadline);
    }

    /**
     * One result for each claim, or nothing if another replica wrote first. It blocks for reads, and not for the write.
     * Attempts for one Cluster must not overlap.
     */
    CompletableFuture<Optional<List<ReservationResult>>> attempt(Key cluster, List<ReservationRequest> requests) {
        Instant deadline = requests.stream()
                .map(ReservationRequest::deadline)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        View known = views.getOrDefault(cluster, View.NONE);
        // A swap that succeeds proves that the ledger was as we assumed, so it saves the read.
        boolean assumed = known.unshared() && requests.stream().anyMatch(ReservationRequest::binding);
        LedgerStore.Ledger ledger = assumed
                ? new LedgerStore.Ledger(known.recorded(), known.revision(), false)
                : store.read(cluster, timeout(deadline));
        Set<String> claimed = requests.stream().map(ReservationRequest::id).collect(Collectors.toSet());
        View view = update(
                cluster,
                current -> new View(
                        ledger.corrupt() ? current.recorded() : ledger.reservations(),
                        Reservation.without(current.unrecorded(), claimed),
                        ledger.revision(),
                        false));

        Batch batch = batchPlacer.decide(cluster, requests, held(view, requests), !ledger.corrupt(), deadline);
        if (batch.results().stream().allMatch(result -> result.reservation().isEmpty())) {
            return CompletableFuture.completedFuture(assumed ? Optional.empty() : Optional.of(batch.results()));
        }
        Set<String> decided = Reservation.ids(view.all().toList());
        decided.addAll(Reservation.ids(batch.reservations()));
        if (!publish(cluster, view.with(batch.reservations()), decided)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }

        List<Reservation> ordered = recordedFirst(batch.reservations(), view);
        List<Reservation> fitting = ordered.subList(0, LedgerFormat.howManyFit(ordered));
        List<Reservation> overflow = ordered.subList(fitting.size(), ordered.size());
        boolean unchanged = !assumed && !ledger.corrupt() && fitting.equals(ledger.reservations());
        CompletableFuture<Optional<String>> written = unchanged
                ? CompletableFuture.completedFuture(Optional.of(ledger.revision()))
                : write(cluster, ledger, fitting, deadline);
        boolean unshared = ledger.revision().equals(known.revision());
        return written.thenApply(result -> result.map(revision -> {
            update(
                    cluster,
                    current -> new View(
                            fitting,
                            Stream.concat(
                                            overflow.stream(),
                                            Reservation.without(current.unrecorded(), decided).stream())
                                    .toList(),
                            revision,
                            unshared));
            return overflowing(batch.results(), Reservation.ids(overflow));
        }));
    }

    /** Decides without the ledger, and without waiting. It may overlap an attempt. */
    synchronized ReservationResult fallBack(Key cluster, ReservationRequest request, String failure) {
        View view = views.getOrDefault(cluster, View.NONE);
        Batch batch = batchPlacer.fromCache(cluster, List.of(request), held(view, List.of(request)));
        views.put(cluster, view.with(batch.reservations()));
        metrics.fellBack(false);
        ReservationResult result = batch.results().get(0);
        return new ReservationResult(result.choice(), result.reservation(), Optional.of(failure));
    }

    /**
     * Until the write ends, a claim that falls back must count the batch too. False if one fell back while the batch was
     * decided, so that neither saw the other.
     */
    private synchronized boolean publish(Key cluster, View withBatch, Set<String> decided) {
        if (!Reservation.without(views.getOrDefault(cluster, View.NONE).unrecorded(), decided)
                .isEmpty()) {
            return false;
        }
        views.put(cluster, withBatch);
        return true;
    }

    private synchronized View update(Key cluster, UnaryOperator<View> change) {
        View next = change.apply(views.getOrDefault(cluster, View.NONE));
        views.put(cluster, next);
        return next;
    }

    private CompletableFuture<Optional<String>> write(
            Key cluster, LedgerStore.Ledger ledger, List<Reservation> reservations, Instant deadline) {
        return store.write(cluster, ledger.revision(), reservations, timeout(deadline))
                .thenApply(revision -> {
                    metrics.wrote(revision.isPresent());
                    if (revision.isPresent() && ledger.corrupt()) {
                        metrics.corrupt();
                        LOG.warnf("replaced the corrupt ledger of Cluster %s", cluster);
                    }
                    return revision;
                });
    }

    private Duration timeout(Instant deadline) {
        Duration left = until(deadline);
        return left.compareTo(LONGEST_REQUEST) < 0 ? left : LONGEST_REQUEST;
    }

    /** The live entries, less any that these claims left behind in an earlier attempt. */
    private List<Reservation> held(View view, List<ReservationRequest> requests) {
        Instant now = clock.instant();
        Instant horizon = now.plus(LONGEST_LIFETIME);
        Map<String, Reservation> held = new LinkedHashMap<>();
        view.all()
                .filter(entry -> entry.isLive(now) && entry.expires().isBefore(horizon))
                .forEach(entry -> held.put(entry.id(), entry));
        requests.forEach(request -> held.remove(request.id()));
        return List.copyOf(held.values());
    }

    /** What the ledger already holds stays in it, and the rest joins while there is room. What may be forged makes way. */
    private static List<Reservation> recordedFirst(List<Reservation> reservations, View view) {
        Set<String> recorded = Reservation.ids(view.recorded());
        List<Reservation> ordered = new ArrayList<>(reservations);
        ordered.sort(Comparator.<Reservation, Boolean>comparing(entry -> !entry.verified())
                .thenComparing(entry -> !recorded.contains(entry.id())));
        return ordered;
    }

    private List<ReservationResult> overflowing(List<ReservationResult> results, Set<String> overflow) {
        List<ReservationResult> marked = new ArrayList<>();
        for (ReservationResult result : results) {
            if (overflow.contains(result.reservation())) {
                metrics.fellBack(true);
                marked.add(new ReservationResult(result.choice(), result.reservation(), Optional.of(FULL)));
            } else {
                marked.add(result);
            }
        }
        return marked;
    }
}
