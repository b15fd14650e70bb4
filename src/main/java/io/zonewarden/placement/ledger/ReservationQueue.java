package io.zonewarden.placement.ledger;

import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Gathers the claims that arrive for a Cluster while its ledger is being written, so that they share the next write. A
 * claim is answered by its deadline, however busy the threads are: by an attempt, whose requests end by then, or by its
 * own timer while it waits here.
 */
public final class ReservationQueue {
    private static final long PAUSE_AFTER_FAULT_MILLIS = 100;

    /** More at once would only queue in the API server, each on a new connection. Here their claims share writes. */
    static final int ATTEMPTS_AT_ONCE = 32;

    private static final class Waiting {
        final ReservationRequest request;
        final CompletableFuture<ReservationResult> result = new CompletableFuture<>();

        /** Why it is not in the ledger yet. */
        volatile String failure = "it was busy until the deadline";

        volatile boolean overdue;

        Waiting(ReservationRequest request) {
            this.request = request;
        }
    }

    /** A Cluster has an entry exactly while a batch of it is scheduled or running. */
    private final Map<Key, List<Waiting>> waiting = new HashMap<>();

    private final AsyncSemaphore attempts = new AsyncSemaphore(ATTEMPTS_AT_ONCE);
    private final LedgerWriter ledgerWriter;
    private final Executor threads;

    /** @param threads decide batches, and wait for reads */
    public ReservationQueue(LedgerWriter ledgerWriter, Executor threads) {
        this.ledgerWriter = ledgerWriter;
        this.threads = threads;
    }

    public CompletableFuture<ReservationResult> submit(ReservationRequest request) {
        Key cluster = request.constraints().cluster().key();
        Waiting entry = new Waiting(request);
        boolean idle = enqueue(cluster, entry);
        startTimer(cluster, entry);
        if (idle) {
            schedule(cluster);
        }
        return entry.result;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void startTimer(Key cluster, Waiting entry) {
        entry.result
                .thenApply(result -> false)
                .completeOnTimeout(
                        true, ledgerWriter.until(entry.request.deadline()).toNanos(), TimeUnit.NANOSECONDS)
                .thenAccept(timedOut -> {
                    if (timedOut && withdraw(cluster, entry)) {
                        fallBack(cluster, entry);
                    }
                });
    }

    private void schedule(Key cluster) {
        attempts.acquireThen(() -> threads.execute(() -> runBatch(cluster)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void runBatch(Key cluster) {
        List<Waiting> batch = new ArrayList<>();
        for (Waiting entry : take(cluster)) {
            if (ledgerWriter.until(entry.request.deadline()).compareTo(Duration.ZERO) > 0) {
                batch.add(entry);
            } else {
                fallBack(cluster, entry);
            }
        }
        if (batch.isEmpty()) {
            proceed(cluster, List.of(), Runnable::run);
            return;
        }
        CompletableFuture.completedFuture(
                        batch.stream().map(entry -> entry.request).toList())
                .thenCompose(requests -> ledgerWriter.attempt(cluster, requests))
                .whenComplete((results, fault) -> {
                    if (fault != null) {
                        failed(cluster, batch, fault);
                        return;
                    }
                    results.ifPresent(all -> IntStream.range(0, batch.size())
                            .forEach(i -> batch.get(i).result.complete(all.get(i))));
                    proceed(cluster, results.isPresent() ? List.of() : batch, Runnable::run);
                });
    }

    private void failed(Key cluster, List<Waiting> batch, Throwable fault) {
        if (!(fault.getCause() instanceof ApiException refusal)) {
            batch.forEach(entry -> entry.result.completeExceptionally(fault));
            proceed(cluster, List.of(), Runnable::run);
            return;
        }
        batch.forEach(entry -> entry.failure = refusal.getMessage());
        if (refusal.isTransient()) {
            proceed(
                    cluster,
                    batch,
                    CompletableFuture.delayedExecutor(PAUSE_AFTER_FAULT_MILLIS, TimeUnit.MILLISECONDS, threads));
        } else {
            batch.forEach(entry -> fallBack(cluster, entry));
            proceed(cluster, List.of(), Runnable::run);
        }
    }

    /** The next batch goes to the back of the line, so that one busy Cluster does not keep a thread from the others. */
    private void proceed(Key cluster, List<Waiting> again, Executor next) {
        attempts.release();
        putBack(cluster, again).forEach(overdue -> fallBack(cluster, overdue));
        if (hasMore(cluster)) {
            next.execute(() -> schedule(cluster));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void fallBack(Key cluster, Waiting entry) {
        entry.result.completeAsync(() -> ledgerWriter.fallBack(cluster, entry.request, entry.failure), Runnable::run);
    }

    /** Returns whether the Cluster was idle. */
    private synchronized boolean enqueue(Key cluster, Waiting entry) {
        boolean idle = !waiting.containsKey(cluster);
        queueOf(cluster).add(entry);
        return idle;
    }

    /** False if an attempt has the claim. */
    private synchronized boolean withdraw(Key cluster, Waiting entry) {
        entry.overdue = true;
        return waiting.containsKey(cluster) && queueOf(cluster).remove(entry);
    }

    /** Returns those whose timer has rung meanwhile, and keeps the others. */
    private synchronized List<Waiting> putBack(Key cluster, List<Waiting> again) {
        queueOf(cluster)
                .addAll(0, again.stream().filter(entry -> !entry.overdue).toList());
        return again.stream().filter(entry -> entry.overdue).toList();
    }

    /** Verified claims go first and by themselves, since a batch ends at the earliest deadline that is in it. */
    private synchronized List<Waiting> take(Key cluster) {
        List<Waiting> queue = queueOf(cluster);
        boolean verified = queue.stream().anyMatch(entry -> entry.request.verified());
        List<Waiting> batch = queue.stream()
                .filter(entry -> entry.request.verified() == verified)
                .toList();
        queue.removeIf(entry -> entry.request.verified() == verified);
        return batch;
    }

    private synchronized boolean hasMore(Key cluster) {
        waiting.remove(cluster, List.of());
        return waiting.containsKey(cluster);
    }

    private List<Waiting> queueOf(Key cluster) {
        return waiting.computeIfAbsent(cluster, absent -> new ArrayList<>());
    }
}
