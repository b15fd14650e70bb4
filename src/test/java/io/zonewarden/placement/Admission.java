package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.admission.Review;
import io.zonewarden.admission.Verdict;
import io.zonewarden.capi.Machine;
import io.zonewarden.json.Json;
import io.zonewarden.placement.ledger.Bookkeeper;
import io.zonewarden.placement.ledger.ClaimQueue;
import io.zonewarden.placement.ledger.LedgerMetrics;
import io.zonewarden.placement.ledger.MemoryLedgers;
import io.zonewarden.placement.ledger.Reserver;
import io.zonewarden.placement.ledger.Sightings;
import io.zonewarden.policy.Mode;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.testing.Reviews;
import java.time.Clock;

/** The mutating webhook for Machines, on caches and an in-memory ledger. Make it before the caches are filled. */
public final class Admission {
    private final MachineMutation mutation;

    public Admission(CachedSnapshots snapshots, Clock clock) {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        CachedState state = new CachedState(snapshots);
        Sightings sightings = new Sightings(clock);
        snapshots.fleet().machines().cache().listen(sightings);
        Bookkeeper bookkeeper = new Bookkeeper(sightings, state, snapshots.fleet()::machinesOf, clock);
        Reserver reserver = new Reserver(new MemoryLedgers(), bookkeeper, new LedgerMetrics(registry), clock);
        Placer placer = new Placer(state, new ClaimQueue(reserver, Runnable::run), Mode.ASSIGN, Runnable::run, clock);
        mutation = new MachineMutation(placer, new PlacementCounters(registry));
    }

    /** The domain that a dry run gives the Machine; "" for none, and when it is denied. */
    public String domainOf(JsonNode machine) {
        return Machine.of(admit(Reviews.create(machine).dryRun().review())).domain();
    }

    /** The Machine as it would be stored; empty when it is denied. */
    JsonNode admit(Review review) {
        return mutation.review(review).toCompletableFuture().join().outcome() instanceof Verdict.Allowed allowed
                ? allowed.patch().applyTo(review.object())
                : Json.object();
    }
}
