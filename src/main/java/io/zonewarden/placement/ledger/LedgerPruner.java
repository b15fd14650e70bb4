package io.zonewarden.placement.ledger;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Takes the reservations of deleted Machines out of the ledger. A replica that starts later never sees those Machines,
 * and would count their reservations as Machines still to come. Every replica prunes, since any may be the last one up.
 */
public final class LedgerPruner implements Cache.Listener<Machine> {
    private static final Logger LOG = Logger.getLogger(LedgerPruner.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private static final int ATTEMPTS = 10;

    /** An older Machine's reservation has expired, even if the API server's clock is a minute behind ours. */
    private static final Duration MAX_AGE = Reservation.LIFETIME.plusMinutes(1);

    private final Map<Key, Set<String>> deleted = new HashMap<>();
    private final LedgerStore store;
    private final Executor thread;
    private final Clock clock;

    public LedgerPruner(LedgerStore store, Executor thread, Clock clock) {
        this.store = store;
        this.thread = thread;
        this.clock = clock;
    }

    @Override
    public void changed(Key key, @Nullable Machine before, @Nullable Machine after) {
        if (before == null || after != null || before.created().plus(MAX_AGE).isBefore(clock.instant())) {
            return;
        }
        String id = before.annotation(Marks.RESERVATION);
        if (!id.isEmpty() && note(before.cluster(), id)) {
            thread.execute(() -> prune(before.cluster()));
        }
    }

    /** Returns whether it is the first since the Cluster's ledger was last pruned. */
    private synchronized boolean note(Key cluster, String id) {
        boolean first = !deleted.containsKey(cluster);
        deleted.computeIfAbsent(cluster, absent -> new HashSet<>()).add(id);
        return first;
    }

    private synchronized Set<String> take(Key cluster) {
        Set<String> ids = deleted.remove(cluster);
        return ids == null ? Set.of() : ids;
    }

    private void prune(Key cluster) {
        Set<String> ids = take(cluster);
        try {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                LedgerStore.Ledger ledger = store.read(cluster, TIMEOUT);
                List<Reservation> kept = Reservation.without(ledger.reservations(), ids);
                if (kept.size() == ledger.reservations().size()
                        || store.write(cluster, ledger.revision(), kept, TIMEOUT)
                                .join()
                                .isPresent()) {
                    return;
                }
            }
        } catch (ApiException | CompletionException e) {
            LOG.debugf(
                    "the reservations of deleted Machines stand until they expire: %s",
                    ApiException.of(e).getMessage());
        }
    }
}
