package io.zonewarden.placement.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.capi.Cluster;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.testing.Capi;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClaimQueueTest extends ReserverFixture {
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
                true,
                clock.instant().plusMillis(20));

        Grant late = queue.submit(hurried).join();

        assertThat(writing).isNotDone();
        assertThat(late.caveat()).isPresent();
        writesEnd.complete(null);
        assertThat(List.of(writing.join(), late, reserve("")))
                .extracting(ReserverFixture::domain)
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
    void anAttemptThatFailsGivesBackItsPlace() {
        forbidden = true;
        ClaimQueue queue = new ClaimQueue(reserver, Runnable::run);

        assertThat(Stream.generate(() -> queue.submit(claim(""))).limit(2 * ClaimQueue.ATTEMPTS_AT_ONCE))
                .allMatch(grant -> grant.join().caveat().orElseThrow().equals("forbidden"));
    }
}
