package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Visits;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Decides when each workload cluster is visited. The visits run apart, so that a slow one holds up no other. */
final class PodReconciler extends ClusterReconciler {
    private static final Duration AFTER_FAULT = Duration.ofSeconds(5);
    private static final Duration LEAST_REST = Duration.ofMillis(500);

    /**
     * @param earliest for a visit because the Cluster has changed
     * @param saw a digest of the state that the last visit began with
     */
    private record Next(Instant earliest, Instant latest, int saw) {}

    private final Map<Key, Next> next = new ConcurrentHashMap<>();
    private final Set<Key> visiting = ConcurrentHashMap.newKeySet();
    private final PodPass pass;
    private final Visits visits;
    private final Clock clock;
    private Consumer<Key> enqueue = key -> {};

    PodReconciler(PodPass pass, Visits visits) {
        super(PodPass.NAME, pass.clusters());
        this.pass = pass;
        this.visits = visits;
        this.clock = pass.live().clock();
    }

    @Override
    public void watch(Consumer<Key> queue) {
        super.watch(queue);
        enqueue = queue;
    }

    @Override
    public void leadershipEnded() {
        next.clear();
        pass.findings().clear();
    }

    @Override
    protected void forget(Key cluster) {
        next.remove(cluster);
        pass.findings().forget(cluster);
    }

    @Override
    protected Result reconcile(ClusterState state) {
        Key key = state.cluster().key();
        if (!new PodScope(state).needsAVisit()) {
            forget(key);
            return Result.UNCHANGED;
        }
        if (visiting.contains(key)) {
            return Result.UNCHANGED;
        }
        Instant due = Optional.ofNullable(next.get(key))
                .map(times -> times.saw() == digest(state) ? times.latest() : times.earliest())
                .orElse(Instant.MIN);
        if (due.isAfter(state.now())) {
            return Result.UNCHANGED.recheckAfter(Duration.between(state.now(), due));
        }
        visiting.add(key);
        visits.submit(key, () -> visit(state));
        return Result.UNCHANGED;
    }

    private void visit(ClusterState state) {
        Key key = state.cluster().key();
        Instant began = clock.instant();
        Duration again = AFTER_FAULT;
        try {
            if (pass.leading().getAsBoolean()) {
                again = pass.run(state);
            }
        } finally {
            // A large cluster's API server is left alone for at least as long as we have used it.
            Instant now = clock.instant();
            Instant earliest = now.plus(Collections.max(List.of(Duration.between(began, now), LEAST_REST)));
            next.put(key, new Next(earliest, Collections.max(List.of(earliest, now.plus(again))), digest(state)));
            visiting.remove(key);
            enqueue.accept(key);
        }
    }

    private static int digest(ClusterState state) {
        return Objects.hash(
                state.machines(),
                state.policy(),
                state.context().outages().values().stream()
                        .map(outage -> outage.status().phase())
                        .toList(),
                state.context().shifted());
    }
}
