package io.zonewarden.placement.ledger;

import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Where each Cluster's reservations are kept. A failure is an {@link io.zonewarden.platform.kube.ApiException}. */
public interface LedgerStore {
    /** The most live reservations that one Cluster's ledger holds. Very long names fill its 1 MiB sooner. */
    int CAPACITY = 2_000;

    /**
     * One Cluster's ledger, as read.
     *
     * @param revision "" when there is no ledger yet
     * @param corrupt it could not be read, and the next write replaces it
     */
    record Ledger(List<Reservation> reservations, String revision, boolean corrupt) {
        static final Ledger ABSENT = new Ledger(List.of(), "", false);
    }

    Ledger read(Key cluster, Duration timeout);

    /**
     * Replaces the ledger if it is still at this revision, without waiting. Gives its new revision, or nothing if it was
     * not at this one.
     */
    CompletableFuture<Optional<String>> write(
            Key cluster, String revision, List<Reservation> reservations, Duration timeout);
}
