package io.zonewarden.placement.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.placement.rule.PlacementConstraints;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LedgerWriterTest extends LedgerWriterFixture {
    @Test
    void aRetryUnderOneNameKeepsItsReservation() {
        ReservationResult attempt = reserve("first");
        assertThat(domain(reserve("second"))).isEqualTo("b");

        ReservationResult retry = reserve("first");

        assertThat(retry.reservation()).isEqualTo(attempt.reservation());
        assertThat(retry.choice().reason()).startsWith("a: reserved by an earlier attempt");
        assertThat(held()).hasSize(2);
    }

    @Test
    void aRetryCountsOnceAndADryRunOfItLosesNothing() {
        reserve("first");
        ReservationRequest dryRun = new ReservationRequest(
                "dry",
                constraints,
                request("").group(),
                "first",
                "",
                false,
                true,
                clock.instant().plusSeconds(5));

        List<ReservationResult> results =
                Batches.reserve(ledgerWriter, List.of(dryRun, request("first"), request(""), request(""), request("")));

        assertThat(results).extracting(LedgerWriterFixture::domain).containsExactly("a", "a", "b", "c", "a");
        Batches.reserve(ledgerWriter, List.of(dryRun, request("")));
        assertThat(held()).hasSize(5);
    }

    @Test
    void aRetryMovesWhenItsDomainHasGone() {
        reserve("first");
        constraints = constraints("b", "c");

        assertThat(domain(reserve("first"))).isEqualTo("b");
        assertThat(held()).extracting(Reservation::domain).containsExactly("b");
    }

    @Test
    void aDeletedMachineDoesNotCountAgainThroughItsReservation() {
        ReservationResult result = reserve("first");
        Machine machine = stored(result, "first");
        observed.changed(machine.key(), null, machine);
        observed.changed(machine.key(), machine, null);

        ReservationResult again = reserve("first");

        assertThat(domain(again)).isEqualTo("a");
        assertThat(again.reservation()).isNotEqualTo(result.reservation());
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
                ledgerWriter, Stream.generate(() -> request("")).limit(CAPACITY).toList());
        List<Reservation> full = held();

        List<ReservationResult> overflow = List.of(reserve(""), reserve(""));

        assertThat(held()).hasSize(CAPACITY).isEqualTo(full);
        assertThat(overflow).extracting(LedgerWriterFixture::domain).containsExactly("c", "a");
        assertThat(overflow).allMatch(result -> result.caveat().orElseThrow().contains("full"));
        assertThat(fallbacks("full")).isEqualTo(2);
    }

    @Test
    void aLedgerThatForgedReviewsHaveFilledMakesRoomForRealOnes() {
        PlacementConstraints real = constraints;
        constraints = constraints("a");
        Batches.reserve(
                ledgerWriter,
                Stream.generate(() -> request("", false)).limit(CAPACITY + 1).toList());
        constraints = real;

        List<ReservationResult> results = List.of(reserve(""), reserve(""), reserve(""));

        assertThat(results).allMatch(result -> result.caveat().isEmpty());
        assertThat(held())
                .hasSize(CAPACITY)
                .filteredOn(Reservation::verified)
                .extracting(Reservation::domain)
                .containsExactly("a", "b", "c");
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
    void aReplicaThatWritesAloneSkipsTheRead() {
        assertThat(List.of(reserve(""), reserve("")))
                .extracting(LedgerWriterFixture::domain)
                .containsExactly("a", "b");
        assertThat(reads).isZero();

        Batches.reserve(newReplica(), List.of(request("")));

        assertThat(domain(reserve(""))).isEqualTo("a");
        assertThat(held()).extracting(Reservation::domain).containsExactly("a", "b", "c", "a");
    }

    @Test
    void aBatchIsDecidedAgainIfAClaimFellBackMeanwhile() {
        whileDeciding = () -> ledgerWriter.fallBack(CLUSTER, request(""), "late");

        assertThat(domain(reserve(""))).isEqualTo("b");
        assertThat(held()).extracting(Reservation::domain).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aNewReplicaDoesNotCountTheReservationOfADeletedMachine() {
        Machine first = stored(reserve("first"), "first");
        reserve("second");
        reserve("third");

        new LedgerPruner(this, Runnable::run, clock).changed(first.key(), first, null);

        assertThat(Batches.reserve(newReplica(), List.of(request(""))))
                .singleElement()
                .satisfies(result -> assertThat(result.choice().reason()).contains("a=0"));
        assertThat(held()).extracting(Reservation::machineName).containsExactly("second", "third", "");
    }

    @Test
    void theLongestNamesFillALedgerAtOneMebibyteAndItIsStillWritten() {
        constraints = constraints("a".repeat(256), "b".repeat(256), "\u00e9".repeat(128));

        List<ReservationResult> results = Batches.reserve(
                ledgerWriter,
                IntStream.range(0, CAPACITY)
                        .mapToObj(i -> request("%0253d".formatted(i)))
                        .toList());

        int bytes = LedgerFormat.write(held()).path("reservations").asText().getBytes(UTF_8).length;
        assertThat(bytes).isBetween((1 << 20) - 2_048, (1 << 20) - 512);
        assertThat(held()).hasSizeGreaterThan(1_900);
        assertThat(results.subList(0, held().size()))
                .allMatch(result -> result.caveat().isEmpty());
        assertThat(results.subList(held().size(), CAPACITY))
                .isNotEmpty()
                .allMatch(result -> result.caveat().orElseThrow().contains("1 MiB"));
    }
}
