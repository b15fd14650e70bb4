package io.zonewarden.placement.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReserverTest implements LedgerStore, LiveMachines {
    private static final Key CLUSTER = new Key("default", "c");

    private final FakeClock clock = new FakeClock();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final MemoryLedgers ledgers = new MemoryLedgers();
    private final Sightings sightings = new Sightings(clock);
    private final Reserver reserver = new Reserver(
            this, new Bookkeeper(sightings, this, cluster -> List.of(), clock), new LedgerMetrics(registry), clock);
    private Terms terms = terms("a", "b", "c");
    private boolean forbidden;
    private boolean alwaysConflicts;
    private CompletableFuture<Void> writesEnd = CompletableFuture.completedFuture(null);
    private Runnable whileDeciding = () -> {};
    private int reads;
    private int serial;

    @Test
    void aRetryUnderOneNameKeepsItsReservation() {
        Grant attempt = reserve("first");
        assertThat(domain(reserve("second"))).isEqualTo("b");

        Grant retry = reserve("first");

        assertThat(retry.reservation()).isEqualTo(attempt.reservation());
        assertThat(retry.choice().reason()).startsWith("a: reserved by an earlier attempt");
        assertThat(held()).hasSize(2);
    }

    @Test
    void aRetryCountsOnceAndADryRunOfItLosesNothing() {
        reserve("first");
        Claim dryRun = new Claim(
                "dry",
                terms,
                claim("").group(),
                "first",
                "",
                false,
                clock.instant().plusSeconds(5));

        List<Grant> grants =
                Batches.reserve(reserver, List.of(dryRun, claim("first"), claim(""), claim(""), claim("")));

        assertThat(grants).extracting(ReserverTest::domain).containsExactly("a", "a", "b", "c", "a");
        Batches.reserve(reserver, List.of(dryRun, claim("")));
        assertThat(held()).hasSize(5);
    }

    @Test
    void aRetryMovesWhenItsDomainHasGone() {
        reserve("first");
        terms = terms("b", "c");

        assertThat(domain(reserve("first"))).isEqualTo("b");
        assertThat(held()).extracting(Reservation::domain).containsExactly("b");
    }

    @Test
    void aDeletedMachineDoesNotCountAgainThroughItsReservation() {
        Grant grant = reserve("first");
        Machine machine = stored(grant, "first");
        sightings.changed(machine.key(), null, machine);
        sightings.changed(machine.key(), machine, null);

        Grant again = reserve("first");

        assertThat(domain(again)).isEqualTo("a");
        assertThat(again.reservation()).isNotEqualTo(grant.reservation());
    }

    @Test
    void entriesExpire() {
        reserve("");
        clock.advance(Reservation.LIFETIME.minusSeconds(1));
        assertThat(domain(reserve(""))).isEqualTo("b");
        clock.advance(Duration.ofSeconds(1));

        assertThat(domain(reserve(""))).isEqualTo("a");
        assertThat(held()).hasSize(2);
    }

    @Test
    void aFullLedgerLosesNoEntryAndStillSpreads() {
        Batches.reserve(
                reserver, Stream.generate(() -> claim("")).limit(CAPACITY).toList());
        List<Reservation> full = held();

        List<Grant> overflow = List.of(reserve(""), reserve(""));

        assertThat(held()).hasSize(CAPACITY).isEqualTo(full);
        assertThat(overflow).extracting(ReserverTest::domain).containsExactly("c", "a");
        assertThat(overflow).allMatch(grant -> grant.caveat().orElseThrow().contains("full"));
        assertThat(fallbacks("full")).isEqualTo(2);
    }

    @Test
    void choicesMadeWithoutTheLedgerJoinItLater() {
        reserve("");
        forbidden = true;
        assertThat(reserve("").caveat()).contains("forbidden");
        forbidden = false;

        assertThat(reserve("").caveat()).isEmpty();
        assertThat(held()).extracting(Reservation::domain).containsExactly("a", "b", "c");
        assertThat(fallbacks("unavailable")).isEqualTo(1);
    }

    @Test
    void endlessConflictsEndAtTheDeadline() {
        alwaysConflicts = true;

        assertThat(reserve("").caveat()).contains("it was busy until the deadline");
    }

    @Test
    void waitingClaimsShareOneWrite() {
        List<Runnable> scheduled = new ArrayList<>();
        ClaimQueue queue = new ClaimQueue(reserver, scheduled::add);
        List<CompletableFuture<Grant>> grants =
                Stream.generate(() -> queue.submit(claim(""))).limit(3).toList();

        assertThat(scheduled).hasSize(1);
        scheduled.remove(0).run();

        assertThat(grants).extracting(grant -> domain(grant.getNow(null))).containsExactly("a", "b", "c");
        assertThat(writes()).isEqualTo(1);
        assertThat(scheduled).isEmpty();
    }

    @Test
    void aClaimThatIsOutOfTimeDoesNotDragAFreshOnePastTheLedger() {
        List<Runnable> scheduled = new ArrayList<>();
        ClaimQueue queue = new ClaimQueue(reserver, scheduled::add);
        CompletableFuture<Grant> late = queue.submit(claim(""));
        clock.advance(Duration.ofSeconds(5));
        CompletableFuture<Grant> fresh = queue.submit(claim(""));
        while (!scheduled.isEmpty()) {
            scheduled.remove(0).run();
        }

        assertThat(late.join().caveat()).isPresent();
        assertThat(fresh.join().caveat()).isEmpty();
        assertThat(held()).extracting(Reservation::domain).containsExactly("a", "b");
    }

    @Test
    void aReplicaThatWritesAloneSkipsTheRead() {
        assertThat(List.of(reserve(""), reserve("")))
                .extracting(ReserverTest::domain)
                .containsExactly("a", "b");
        assertThat(reads).isZero();

        Batches.reserve(newReplica(), List.of(claim("")));

        assertThat(domain(reserve(""))).isEqualTo("a");
        assertThat(held()).extracting(Reservation::domain).containsExactly("a", "b", "c", "a");
    }

    @Test
    void aWriteInFlightHoldsNoThreadAndAClaimBehindItIsAnsweredAtItsDeadline() {
        writesEnd = new CompletableFuture<>();
        ClaimQueue queue = new ClaimQueue(reserver, Runnable::run);
        CompletableFuture<Grant> writing = queue.submit(claim(""));
        Claim hurried = new Claim(
                "hurried",
                terms,
                claim("").group(),
                "",
                "",
                true,
                clock.instant().plusMillis(20));

        Grant late = queue.submit(hurried).join();

        assertThat(writing).isNotDone();
        assertThat(late.caveat()).isPresent();
        writesEnd.complete(null);
        assertThat(List.of(writing.join(), late, reserve("")))
                .extracting(ReserverTest::domain)
                .containsExactly("a", "b", "c");
        assertThat(held()).hasSize(3);
    }

    @Test
    void clustersBeyondTheLimitWaitForAWriteToEndAndTheirClaimsShareTheNext() {
        writesEnd = new CompletableFuture<>();
        ClaimQueue queue = new ClaimQueue(reserver, Runnable::run);
        Terms ours = terms;
        for (int i = 0; i < ClaimQueue.ATTEMPTS_AT_ONCE; i++) {
            terms = new Terms(
                    Cluster.of(Capi.LATEST.cluster(CLUSTER.sibling("other-" + i), "a")),
                    PlacementPolicy.NONE,
                    List.of());
            queue.submit(claim(""));
        }
        terms = ours;

        List<CompletableFuture<Grant>> grants =
                Stream.generate(() -> queue.submit(claim(""))).limit(3).toList();
        writesEnd.complete(null);

        assertThat(grants).extracting(grant -> domain(grant.getNow(null))).containsExactly("a", "b", "c");
        assertThat(writes()).isEqualTo(ClaimQueue.ATTEMPTS_AT_ONCE + 1);
    }

    @Test
    void aBatchIsDecidedAgainIfAClaimFellBackMeanwhile() {
        whileDeciding = () -> reserver.fallBack(CLUSTER, claim(""), "late");

        assertThat(domain(reserve(""))).isEqualTo("b");
        assertThat(held()).extracting(Reservation::domain).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void anAttemptThatFailsGivesBackItsPlace() {
        forbidden = true;
        ClaimQueue queue = new ClaimQueue(reserver, Runnable::run);

        assertThat(Stream.generate(() -> queue.submit(claim(""))).limit(2 * ClaimQueue.ATTEMPTS_AT_ONCE))
                .allMatch(grant -> grant.join().caveat().orElseThrow().equals("forbidden"));
    }

    @Test
    void aNewReplicaDoesNotCountTheReservationOfADeletedMachine() {
        Machine first = stored(reserve("first"), "first");
        reserve("second");
        reserve("third");

        new LedgerPruner(this, Runnable::run, clock).changed(first.key(), first, null);

        assertThat(Batches.reserve(newReplica(), List.of(claim(""))))
                .singleElement()
                .satisfies(grant -> assertThat(grant.choice().reason()).contains("a=0"));
        assertThat(held()).extracting(Reservation::machineName).containsExactly("second", "third", "");
    }

    @Test
    void theLongestNamesFillALedgerAtOneMebibyteAndItIsStillWritten() {
        terms = terms("a".repeat(256), "b".repeat(256), "\u00e9".repeat(128));

        List<Grant> grants = Batches.reserve(
                reserver,
                IntStream.range(0, CAPACITY)
                        .mapToObj(i -> claim("%0253d".formatted(i)))
                        .toList());

        int bytes = LedgerFormat.write(held()).path("reservations").asText().getBytes(UTF_8).length;
        assertThat(bytes).isBetween((1 << 20) - 2_048, (1 << 20) - 512);
        assertThat(held()).hasSizeGreaterThan(1_900);
        assertThat(grants.subList(0, held().size()))
                .allMatch(grant -> grant.caveat().isEmpty());
        assertThat(grants.subList(held().size(), CAPACITY))
                .isNotEmpty()
                .allMatch(grant -> grant.caveat().orElseThrow().contains("1 MiB"));
    }

    private double writes() {
        return registry.get("zonewarden.ledger.writes")
                .tag("result", "written")
                .counter()
                .count();
    }

    private Reserver newReplica() {
        return new Reserver(
                this,
                new Bookkeeper(new Sightings(clock), this, cluster -> List.of(), clock),
                new LedgerMetrics(registry),
                clock);
    }

    private Machine stored(Grant grant, String name) {
        ObjectNode object = Capi.in(domain(grant), Capi.LATEST.machine(CLUSTER, name));
        object.withObject("/metadata").put("creationTimestamp", clock.instant().toString());
        object.withObject("/metadata/annotations").put(Reservation.ANNOTATION, grant.reservation());
        return Machine.of(object);
    }

    private double fallbacks(String reason) {
        return registry.get("zonewarden.ledger.fallbacks")
                .tag("reason", reason)
                .counter()
                .count();
    }

    private static Terms terms(String... domains) {
        return new Terms(Cluster.of(Capi.LATEST.cluster(CLUSTER, domains)), PlacementPolicy.NONE, List.of());
    }

    private Claim claim(String name) {
        return new Claim(
                "id" + serial++,
                terms,
                new Group(Group.LOOSE_WORKERS, ""),
                name,
                "",
                true,
                clock.instant().plusSeconds(5));
    }

    private Grant reserve(String name) {
        return Batches.reserve(reserver, List.of(claim(name))).get(0);
    }

    private List<Reservation> held() {
        return ledgers.read(CLUSTER, Duration.ZERO).reservations();
    }

    private static String domain(Grant grant) {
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
