package io.zonewarden.placement.ledger;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Machine;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A reserver over a ledger in memory, whose faults a test switches on. */
abstract class ReserverFixture implements LedgerStore, LiveMachines {
    static final Key CLUSTER = new Key("default", "c");

    final FakeClock clock = new FakeClock();
    final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    final MemoryLedgers ledgers = new MemoryLedgers();
    final Sightings sightings = new Sightings(clock);
    final Reserver reserver = new Reserver(
            this, new Bookkeeper(sightings, this, cluster -> List.of(), clock), new LedgerMetrics(registry), clock);
    Terms terms = terms("a", "b", "c");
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

    Reserver newReplica() {
        return new Reserver(
                this,
                new Bookkeeper(new Sightings(clock), this, cluster -> List.of(), clock),
                new LedgerMetrics(registry),
                clock);
    }

    Machine stored(Grant grant, String name) {
        ObjectNode object = Capi.in(domain(grant), Capi.LATEST.machine(CLUSTER, name));
        object.withObject("/metadata").put("creationTimestamp", clock.instant().toString());
        object.withObject("/metadata/annotations").put(Reservation.ANNOTATION, grant.reservation());
        return Machine.of(object);
    }

    double fallbacks(String reason) {
        return registry.get("zonewarden.ledger.fallbacks")
                .tag("reason", reason)
                .counter()
                .count();
    }

    static Terms terms(String... domains) {
        return new Terms(Cluster.of(Capi.LATEST.cluster(CLUSTER, domains)), PlacementPolicy.NONE, List.of());
    }

    Claim claim(String name) {
        return claim(name, true);
    }

    Claim claim(String name, boolean verified) {
        return new Claim(
                "id" + serial++,
                terms,
                new Group(Group.LOOSE_WORKERS, ""),
                name,
                "",
                true,
                verified,
                clock.instant().plusSeconds(5));
    }

    Grant reserve(String name) {
        return Batches.reserve(reserver, List.of(claim(name))).get(0);
    }

    List<Reservation> held() {
        return ledgers.read(CLUSTER, Duration.ZERO).reservations();
    }

    static String domain(Grant grant) {
        return ((Choice.Placed) grant.choice()).domain();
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
    public boolean compareAndSwap(Key cluster, String revision, List<Reservation> reservations, Duration timeout) {
        return write(cluster, revision, reservations, timeout).join().isPresent();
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
