package io.zonewarden.placement.ledger;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Puts claims through a {@link ReservationQueue} as one batch, on the calling thread. */
final class Batches {
    private Batches() {}

    static List<ReservationResult> reserve(LedgerWriter ledgerWriter, List<ReservationRequest> requests) {
        BlockingQueue<Runnable> scheduled = new LinkedBlockingQueue<>();
        ReservationQueue queue = new ReservationQueue(ledgerWriter, scheduled::add);
        List<CompletableFuture<ReservationResult>> results =
                requests.stream().map(queue::submit).toList();
        try {
            while (!results.stream().allMatch(CompletableFuture::isDone)) {
                scheduled.poll(1, TimeUnit.MINUTES).run();
            }
            return results.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException e) {
            throw (RuntimeException) e.getCause();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
