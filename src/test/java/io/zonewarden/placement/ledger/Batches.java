package io.zonewarden.placement.ledger;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Puts claims through a {@link ClaimQueue} as one batch, on the calling thread. */
final class Batches {
    private Batches() {}

    static List<Grant> reserve(Reserver reserver, List<Claim> claims) {
        BlockingQueue<Runnable> scheduled = new LinkedBlockingQueue<>();
        ClaimQueue queue = new ClaimQueue(reserver, scheduled::add);
        List<CompletableFuture<Grant>> grants =
                claims.stream().map(queue::submit).toList();
        try {
            while (!grants.stream().allMatch(CompletableFuture::isDone)) {
                scheduled.poll(1, TimeUnit.MINUTES).run();
            }
            return grants.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
