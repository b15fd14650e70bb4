package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.ExpiringMap;
import java.time.Clock;
import java.time.Duration;

/** The Machines that we have detached and that the cache does not show so yet. Without them, a budget is spent twice. */
final class Expectations {
    /** A cache that lags by this much is not fresh, and is not relied on. */
    private static final Duration LONGEST_LAG = Duration.ofSeconds(30);

    private final ExpiringMap<String, Boolean> awaitedUids;

    Expectations(Clock clock) {
        awaitedUids = new ExpiringMap<>(LONGEST_LAG, clock);
    }

    /** Call it before the write, which may land even if its answer is lost. */
    void detaching(Machine machine) {
        awaitedUids.put(machine.uid(), true);
    }

    void refused(Machine machine) {
        awaitedUids.remove(machine.uid());
    }

    /** Forgets what the state shows, and returns whether that is all. */
    boolean metBy(ClusterState cached) {
        cached.machines().stream().filter(Machine::detached).forEach(machine -> awaitedUids.remove(machine.uid()));
        return cached.machines().stream().noneMatch(machine -> awaitedUids.contains(machine.uid()));
    }
}
