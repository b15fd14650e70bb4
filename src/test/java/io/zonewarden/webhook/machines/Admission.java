package io.zonewarden.webhook.machines;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.placement.PlacementCounters;
import io.zonewarden.placement.PlacementReader;
import io.zonewarden.placement.Placer;
import io.zonewarden.placement.ledger.BatchPlacer;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.LedgerWriter;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.ObservedReservations;
import io.zonewarden.placement.ledger.ReservationQueue;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Reviews;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import java.time.Clock;

/** The mutating webhook for Machines, on caches and an in-memory ledger. Make it before the caches are filled. */
public final class Admission {
    private final MachineMutation mutation;

    public Admission(CachedClusters clusters, Clock clock) {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        PlacementReader reader = new PlacementReader(clusters);
        ObservedReservations observed = new ObservedReservations(clock);
        clusters.clusterApi().machines().listen(observed);
        BatchPlacer batchPlacer = new BatchPlacer(observed, reader, clock);
        LedgerWriter ledgerWriter =
                new LedgerWriter(new MemoryLedgers(), batchPlacer, new LedgerMetrics(registry), clock);
        Placer placer = new Placer(
                reader,
                new ReservationQueue(ledgerWriter, Runnable::run),
                clusters.settings().defaultMode(),
                Runnable::run,
                clock);
        mutation = new MachineMutation(placer, new PlacementCounters(registry));
    }

    /** The domain that a dry run gives the Machine; "" for none, and when it is denied. */
    public String domainOf(JsonNode machine) {
        return Machine.of(admit(Reviews.create(machine).dryRun().review())).domain();
    }

    /** The Machine as it would be stored; empty when it is denied. */
    public JsonNode admit(Review review) {
        return mutation.review(review).toCompletableFuture().join().outcome() instanceof Verdict.Allowed allowed
                ? allowed.patch().applyTo(review.object())
                : Json.object();
    }
}
