package io.zonewarden.placement.ledger;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.placement.rule.Choice;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.controller.Informer;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.FakeClock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Replicas of the real {@link LedgerWriter} around a model of the API server. Whenever a replica makes a request, other
 * things happen before and after it: another replica's whole batch, a store, a watch event, a crash.
 */
final class LedgerSimulation {
    private static final Duration CREATE_TIMEOUT = Duration.ofSeconds(60);

    /** Makes Machines of one pool. A controller waits for each create to end; anyone else does not. */
    static final class Creator {
        private final ObjectNode template;
        private final boolean controller;
        private final boolean named;
        private int wanted;
        private int inFlight;
        int lost;

        Creator(ObjectNode template, boolean controller, boolean named, int wanted) {
            this.template = template;
            this.controller = controller;
            this.named = named;
            this.wanted = wanted;
        }

        String pool() {
            return SpreadGroup.of(Machine.of(template)).pool();
        }
    }

    private record Admitted(Creator creator, ObjectNode object, Instant at) {}

    private static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    final List<Machine> stored = new ArrayList<>();
    final Map<String, Integer> happened = new HashMap<>();

    private final FakeClock clock = new FakeClock();
    private final List<Instant> storedAt = new ArrayList<>();
    private final List<Admitted> admitted = new ArrayList<>();
    private final List<Replica> replicas = new ArrayList<>();
    private final Random random;
    private final PlacementConstraints constraints;
    private final List<Creator> creators;
    private final boolean faults;
    private final Supplier<LedgerStore> stores;
    private int serial;

    /** @param faults whether replicas crash mid-batch and creates are refused */
    LedgerSimulation(
            Random random,
            PlacementConstraints constraints,
            List<Creator> creators,
            boolean faults,
            Supplier<LedgerStore> stores) {
        this.random = random;
        this.constraints = constraints;
        this.creators = creators;
        this.faults = faults;
        this.stores = stores;
        for (int count = 2 + random.nextInt(2); count > 0; count--) {
            replicas.add(new Replica());
        }
    }

    void run() {
        while (creators.stream().anyMatch(creator -> creator.wanted > 0 || creator.inFlight > 0)) {
            step();
        }
    }

    private void step() {
        int index = random.nextInt(replicas.size());
        Replica replica = replicas.get(index);
        int dice = random.nextInt(100);
        if (dice < 40 && !replica.busy) {
            admit(index);
        } else if (dice < 75 && !admitted.isEmpty()) {
            finish(admitted.remove(random.nextInt(admitted.size())));
        } else if (dice >= 75 && dice < 85) {
            replica.watch(random.nextInt(6));
        } else if (dice >= 85 && dice < 98 && replicas.stream().noneMatch(any -> any.busy)) {
            passTime(Duration.ofMillis(random.nextInt(45_000)));
        } else if (dice >= 98 && !replica.busy) {
            replicas.set(index, new Replica());
        }
    }

    private void passTime(Duration duration) {
        Instant then = clock.instant().plus(duration);
        for (Admitted create : List.copyOf(admitted)) {
            if (create.at().plus(CREATE_TIMEOUT).isBefore(then)) {
                admitted.remove(create);
                finish(create);
            }
        }
        clock.advance(duration);
    }

    private void admit(int index) {
        List<Creator> askers = new ArrayList<>();
        List<ReservationRequest> claims = new ArrayList<>();
        for (int tries = 1 + random.nextInt(4); tries > 0; tries--) {
            Creator creator = creators.get(random.nextInt(creators.size()));
            if (creator.wanted > 0 && !(creator.controller && creator.inFlight > 0)) {
                creator.wanted--;
                creator.inFlight++;
                askers.add(creator);
                claims.add(claim(creator));
            }
        }
        Replica replica = replicas.get(index);
        replica.busy = true;
        try {
            List<ReservationResult> grants =
                    claims.isEmpty() ? List.of() : Batches.reserve(replica.ledgerWriter, claims);
            for (int i = 0; i < grants.size(); i++) {
                deliver(askers.get(i), claims.get(i), grants.get(i));
            }
            replica.busy = false;
        } catch (Crash crash) {
            note("crash");
            replicas.set(index, new Replica());
            askers.forEach(LedgerSimulation::lose);
        }
    }

    private ReservationRequest claim(Creator creator) {
        Machine machine = Machine.of(creator.template);
        String id = "m" + serial++;
        String controller = creator.controller ? machine.owner().map(Owner::uid).orElseThrow() : "";
        Instant deadline = clock.instant().plusSeconds(6);
        return new ReservationRequest(
                id, constraints, SpreadGroup.of(machine), creator.named ? id : "", controller, true, true, deadline);
    }

    private void deliver(Creator creator, ReservationRequest claim, ReservationResult grant) {
        if (grant.choice() instanceof Choice.Placed placed) {
            ObjectNode object = Capi.in(placed.domain(), creator.template.deepCopy());
            object.withObject("/metadata").put("name", claim.id());
            object.withObject("/metadata/annotations").put(Marks.RESERVATION, grant.reservation());
            admitted.add(new Admitted(creator, object, clock.instant()));
        } else {
            creator.inFlight--;
        }
    }

    private void finish(Admitted create) {
        if (faults && random.nextInt(10) == 0) {
            note("refusal");
            lose(create.creator());
            return;
        }
        create.object()
                .withObject("/metadata")
                .put(
                        "creationTimestamp",
                        clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
        stored.add(Machine.of(create.object()));
        storedAt.add(clock.instant());
        create.creator().inFlight--;
    }

    private static void lose(Creator creator) {
        creator.inFlight--;
        creator.wanted++;
        creator.lost++;
    }

    private void note(String event) {
        happened.merge(event, 1, Integer::sum);
    }

    private <T> T request(Supplier<T> request) {
        meanwhile();
        T result = request.get();
        meanwhile();
        return result;
    }

    private void meanwhile() {
        while (random.nextInt(3) == 0) {
            step();
        }
        if (faults && random.nextInt(100) == 0) {
            throw new Crash();
        }
    }

    private final class Replica implements LedgerStore, LiveMachines {
        private final LedgerStore store = stores.get();
        private final ObservedReservations observed = new ObservedReservations(clock);
        private final LedgerWriter ledgerWriter;
        private int seen;
        private boolean busy;

        Replica() {
            ledgerWriter = new LedgerWriter(
                    this, new BatchPlacer(observed, this, clock), new LedgerMetrics(new SimpleMeterRegistry()), clock);
            watch(stored.size());
        }

        void watch(int events) {
            for (int end = Math.min(stored.size(), seen + events); seen < end; seen++) {
                observed.changed(stored.get(seen).key(), null, stored.get(seen));
            }
        }

        @Override
        public boolean cacheIsFresh() {
            boolean fresh = seen == stored.size()
                    || storedAt.get(seen).plus(Informer.MAX_LAG).isAfter(clock.instant());
            note(fresh ? "fresh" : "stale");
            return fresh;
        }

        @Override
        public Ledger read(Key cluster, Duration timeout) {
            return request(() -> store.read(cluster, timeout));
        }

        @Override
        public List<Machine> cachedMachines(Key cluster) {
            return stored.subList(0, seen);
        }

        @Override
        public CompletableFuture<Optional<String>> write(
                Key cluster, String revision, List<Reservation> entries, Duration timeout) {
            CompletableFuture<Optional<String>> written =
                    request(() -> store.write(cluster, revision, entries, timeout));
            boolean won = written.join().isPresent();
            note(won ? "write" : "conflict");
            if (won && faults && random.nextInt(2_000) == 0) {
                note("lost answer");
                throw new ApiException(0, "the connection broke after the write");
            }
            return written;
        }

        @Override
        public Optional<Machine> machine(Key key, Duration timeout) {
            return request(() ->
                    stored.stream().filter(machine -> machine.key().equals(key)).findFirst());
        }

        @Override
        public List<Machine> machines(Key cluster, Duration timeout) {
            return request(() -> List.copyOf(stored));
        }

        @Override
        public List<Machine> controlPlane(Key cluster, Duration timeout) {
            return request(() -> stored.stream().filter(Machine::controlPlane).toList());
        }
    }
}
