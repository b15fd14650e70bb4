package io.zonewarden.placement.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReservationQueueTest extends LedgerWriterFixture {
    @Test
    void waitingClaimsShareOneWrite() {
        List<Runnable> scheduled = new ArrayList<>();
        ReservationQueue queue = new ReservationQueue(ledgerWriter, scheduled::add);
        List<CompletableFuture<ReservationResult>> results =
                Stream.generate(() -> queue.submit(request(""))).limit(3).toList();

        assertThat(scheduled).hasSize(1);
        scheduled.remove(0).run();

        assertThat(results).extracting(result -> domain(result.getNow(null))).containsExactly("a", "b", "c");
        assertThat(writes()).isEqualTo(1);
        assertThat(scheduled).isEmpty();
    }

    @Test
    void aClaimThatIsOutOfTimeDoesNotDragAFreshOnePastTheLedger() {
        List<Runnable> scheduled = new ArrayList<>();
        ReservationQueue queue = new ReservationQueue(ledgerWriter, scheduled::add);
        CompletableFuture<ReservationResult> late = queue.submit(request(""));
        clock.advance(Duration.ofSeconds(5));
        CompletableFuture<ReservationResult> fresh = queue.submit(request(""));
        while (!scheduled.isEmpty()) {
            scheduled.remove(0).run();
        }

        assertThat(late.join().caveat()).isPresent();
        assertThat(fresh.join().caveat()).isEmpty();
        assertThat(held()).extracting(Reservation::domain).containsExactly("a", "b");
    }

    @Test
    void aWriteInFlightHoldsNoThreadAndAClaimBehindItIsAnsweredAtItsDeadline() {
        writesEnd = new CompletableFuture<>();
        ReservationQueue queue = new ReservationQueue(ledgerWriter, Runnable::run);
        CompletableFuture<ReservationResult> writing = queue.submit(request(""));
        ReservationRequest hurried = new ReservationRequest(
                "hurried",
                constraints,
                request("").group(),
                "",
                "",
                true,
                true,
                clock.instant().plusMillis(20));

        ReservationResult late = queue.submit(hurried).join();

        assertThat(writing).isNotDone();
        assertThat(late.caveat()).isPresent();
        writesEnd.complete(null);
        assertThat(List.of(writing.join(), late, reserve("")))
                .extracting(LedgerWriterFixture::domain)
                .containsExactly("a", "b", "c");
        assertThat(held()).hasSize(3);
    }

    @Test
    void clustersBeyondTheLimitWaitForAWriteToEndAndTheirClaimsShareTheNext() {
        writesEnd = new CompletableFuture<>();
        ReservationQueue queue = new ReservationQueue(ledgerWriter, Runnable::run);
        PlacementConstraints ours = constraints;
        for (int i = 0; i < ReservationQueue.ATTEMPTS_AT_ONCE; i++) {
            constraints = Values.constraints(
                    Cluster.of(Capi.LATEST.cluster(CLUSTER.sibling("other-" + i), "a")),
                    PlacementPolicy.NONE,
                    List.of());
            queue.submit(request(""));
        }
        constraints = ours;

        List<CompletableFuture<ReservationResult>> results =
                Stream.generate(() -> queue.submit(request(""))).limit(3).toList();
        writesEnd.complete(null);

        assertThat(results).extracting(result -> domain(result.getNow(null))).containsExactly("a", "b", "c");
        assertThat(writes()).isEqualTo(ReservationQueue.ATTEMPTS_AT_ONCE + 1);
    }

    @Test
    void anAttemptThatFailsGivesBackItsPlace() {
        forbidden = true;
        ReservationQueue queue = new ReservationQueue(ledgerWriter, Runnable::run);

        assertThat(Stream.generate(() -> queue.submit(request(""))).limit(2 * ReservationQueue.ATTEMPTS_AT_ONCE))
                .allMatch(result -> result.join().caveat().orElseThrow().equals("forbidden"));
    }
}
