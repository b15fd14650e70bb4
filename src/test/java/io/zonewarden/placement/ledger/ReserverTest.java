package io.zonewarden.placement.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.capi.Machine;
import io.zonewarden.placement.rule.Terms;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReserverTest extends ReserverFixture {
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
                true,
                clock.instant().plusSeconds(5));

        List<Grant> grants =
                Batches.reserve(reserver, List.of(dryRun, claim("first"), claim(""), claim(""), claim("")));

        assertThat(grants).extracting(ReserverFixture::domain).containsExactly("a", "a", "b", "c", "a");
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
        assertThat(overflow).extracting(ReserverFixture::domain).containsExactly("c", "a");
        assertThat(overflow).allMatch(grant -> grant.caveat().orElseThrow().contains("full"));
        assertThat(fallbacks("full")).isEqualTo(2);
    }

    @Test
    void aLedgerThatForgedReviewsHaveFilledMakesRoomForRealOnes() {
        Terms real = terms;
        terms = terms("a");
        Batches.reserve(
                reserver,
                Stream.generate(() -> claim("", false)).limit(CAPACITY + 1).toList());
        terms = real;

        List<Grant> grants = List.of(reserve(""), reserve(""), reserve(""));

        assertThat(grants).allMatch(grant -> grant.caveat().isEmpty());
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
                .extracting(ReserverFixture::domain)
                .containsExactly("a", "b");
        assertThat(reads).isZero();

        Batches.reserve(newReplica(), List.of(claim("")));

        assertThat(domain(reserve(""))).isEqualTo("a");
        assertThat(held()).extracting(Reservation::domain).containsExactly("a", "b", "c", "a");
    }

    @Test
    void aBatchIsDecidedAgainIfAClaimFellBackMeanwhile() {
        whileDeciding = () -> reserver.fallBack(CLUSTER, claim(""), "late");

        assertThat(domain(reserve(""))).isEqualTo("b");
        assertThat(held()).extracting(Reservation::domain).containsExactlyInAnyOrder("a", "b");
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
}
