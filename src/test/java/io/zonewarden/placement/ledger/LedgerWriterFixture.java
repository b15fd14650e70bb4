package io.zonewarden.placement.ledger;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import io.zonewarden.testing.Values;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A reserver over a ledger in memory, whose faults a test switches on. */
abstract class LedgerWriterFixture implements LedgerStore, LiveMachines {
    static final Key CLUSTER = new Key("default", "c");

    final FakeClock clock = new FakeClock();
    final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    final MemoryLedgers ledgers = new MemoryLedgers();
    final ObservedReservations observed = new ObservedReservations(clock);
    final LedgerWriter ledgerWriter =
            new LedgerWriter(this, new BatchPlacer(observed, this, clock), new LedgerMetrics(registry), clock);
    PlacementConstraints constraints = constraints("a", "b", "c");
    boolean forbidden;
    boolean alwaysConflicts;
    CompletableFuture<Void> writesEnd = CompletableFuture.completedFuture(null);
    Runnable whileDeciding = () -> {};
    int reads;
    private int serial;

    double writes() {
        return registry.get("zonewarden.ledger.writes")
                .tag("result", "written")
                .counter()
                .count();
    }

    LedgerWriter newReplica() {
        return new LedgerWriter(
                this,
                new BatchPlacer(new ObservedReservations(clock), this, clock),
                new LedgerMetrics(registry),
                clock);
    }

    Machine stored(ReservationResult result, String name) {
        ObjectNode object = Capi.in(domain(result), Capi.LATEST.machine(CLUSTER, name));
        object.withObject("/metadata").put("creationTimestamp", clock.instant().toString());
        object.withObject("/metadata/annotations").put(Marks.RESERVATION, result.reservation());
        return Machine.of(object);
    }

    double fallbacks(String reason) {
        return registry.get("zonewarden.ledger.fallbacks")
                .tag("reason", reason)
                .counter()
                .count();
    }

    static PlacementConstraints constraints(String... domains) {
        return Values.constraints(Cluster.of(Capi.LATEST.cluster(CLUSTER, domains)), PlacementPolicy.NONE, List.of());
    }

    ReservationRequest request(String name) {
        return request(name, true);
    }

    ReservationRequest request(String name, boolean verified) {
        return new ReservationRequest(
                "id" + serial++,
                constraints,
                new SpreadGroup(SpreadGroup.LOOSE_WORKERS, ""),
                name,
                "",
                true,
                verified,
                clock.instant().plusSeconds(5));
    }

    ReservationResult reserve(String name) {
        return Batches.reserve(ledgerWriter, List.of(request(name))).get(0);
    }

    List<Reservation> held() {
        return ledgers.read(CLUSTER, Duration.ZERO).reservations();
    }

    static String domain(ReservationResult result) {
        return ((Choice.Placed) result.choice()).domain();
    }

    @Override
    public Ledger read(Key cluster, Duration timeout) {
        if (forbidden) {
            throw new ApiException(403, "forbidden");
        }
        reads++;
        return ledgers.read(cluster, timeout);
    }

    @Override
    public List<Machine> cachedMachines(Key cluster) {
        return List.of();
    }

    @Override
    public CompletableFuture<Optional<String>> write(
            Key cluster, String revision, List<Reservation> reservations, Duration timeout) {
        if (forbidden) {
            return CompletableFuture.failedFuture(new ApiException(403, "forbidden"));
        }
        if (alwaysConflicts) {
            clock.advance(Duration.ofSeconds(1));
            return CompletableFuture.completedFuture(Optional.empty());
        }
        return writesEnd.thenCompose(go -> ledgers.write(cluster, revision, reservations, timeout));
    }

    @Override
    public boolean cacheIsFresh() {
        Runnable meanwhile = whileDeciding;
        whileDeciding = () -> {};
        meanwhile.run();
        return true;
    }

    @Override
    public Optional<Machine> machine(Key key, Duration timeout) {
        throw new AssertionError("a fresh cache needs no live read");
    }

    @Override
    public List<Machine> machines(Key cluster, Duration timeout) {
        throw new AssertionError("a fresh cache needs no live list");
    }

    @Override
    public List<Machine> controlPlane(Key cluster, Duration timeout) {
        throw new AssertionError("workers need no live list");
    }
}
