package io.zonewarden.placement.ledger;

import io.zonewarden.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** Gathers the claims that arrive for a Cluster while its ledger is being written, so that they share the next write. */
public final class ClaimQueue {
    private static final Duration DEADLINE_SPREAD = Duration.ofSeconds(1);

    private record Waiting(Claim claim, CompletableFuture<Grant> grant) {}

    /** A Cluster has an entry exactly while a batch of it is scheduled or running. */
    private final Map<Key, List<Waiting>> waiting = new HashMap<>();

    private final Reserver reserver;
    private final Executor writers;

    public ClaimQueue(Reserver reserver, Executor writers) {
        this.reserver = reserver;
        this.writers = writers;
    }

    public CompletableFuture<Grant> submit(Claim claim) {
        Key cluster = claim.terms().cluster().key();
        Waiting entry = new Waiting(claim, new CompletableFuture<>());
        if (enqueue(cluster, entry)) {
            writers.execute(() -> runBatch(cluster));
        }
        return entry.grant();
    }

    private void runBatch(Key cluster) {
        List<Waiting> batch = take(cluster);
        try {
            List<Grant> grants =
                    reserver.reserve(cluster, batch.stream().map(Waiting::claim).toList());
            for (int i = 0; i < batch.size(); i++) {
                batch.get(i).grant().complete(grants.get(i));
            }
        } catch (RuntimeException fault) {
            batch.forEach(entry -> entry.grant().completeExceptionally(fault));
        } finally {
            // Back of the line, so that one busy Cluster does not keep a thread from the others.
            if (hasMore(cluster)) {
                writers.execute(() -> runBatch(cluster));
            }
        }
    }

    /** Returns whether the Cluster was idle. */
    private synchronized boolean enqueue(Key cluster, Waiting entry) {
        boolean idle = !waiting.containsKey(cluster);
        waiting.computeIfAbsent(cluster, absent -> new ArrayList<>()).add(entry);
        return idle;
    }

    /** A batch gives up together, so claims that have waited long do not share one with those that have time. */
    private synchronized List<Waiting> take(Key cluster) {
        List<Waiting> queued = waiting.getOrDefault(cluster, List.of());
        Instant cut = queued.get(0).claim().deadline().plus(DEADLINE_SPREAD);
        Map<Boolean, List<Waiting>> isLater = queued.stream()
                .collect(Collectors.partitioningBy(
                        entry -> entry.claim().deadline().isAfter(cut)));
        waiting.put(cluster, new ArrayList<>(isLater.getOrDefault(true, List.of())));
        return isLater.getOrDefault(false, List.of());
    }

    private synchronized boolean hasMore(Key cluster) {
        waiting.remove(cluster, List.of());
        return waiting.containsKey(cluster);
    }
}
