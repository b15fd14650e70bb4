package io.zonewarden.placement.ledger;

import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Ledgers that one process keeps to itself, for the demo. */
public final class MemoryLedgers implements LedgerStore {
    private final Map<Key, Ledger> ledgers = new HashMap<>();
    private long writes;

    @Override
    public synchronized Ledger read(Key cluster, Duration timeout) {
        return ledgers.getOrDefault(cluster, Ledger.ABSENT);
    }

    @Override
    public synchronized CompletableFuture<Optional<String>> write(
            Key cluster, String revision, List<Reservation> reservations, Duration timeout) {
        if (!read(cluster, timeout).revision().equals(revision)) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        String next = String.valueOf(++writes);
        ledgers.put(cluster, new Ledger(List.copyOf(reservations), next, false));
        return CompletableFuture.completedFuture(Optional.of(next));
    }
}
