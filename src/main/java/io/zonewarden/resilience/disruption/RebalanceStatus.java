package io.zonewarden.resilience.disruption;

import java.util.Map;
import java.util.Optional;

/**
 * What rebalancing is doing in one Cluster.
 *
 * @param reason why it begins no move now, in a pool that has no reason of its own
 * @param reasonsByPool "" for the pool whose move begins
 */
public record RebalanceStatus(
        State state, String reason, Map<String, String> reasonsByPool, Optional<RebalanceMove> next) {
    public enum State {
        DISABLED,
        /** No move would help. */
        IDLE,
        /** A move would help, and the interval has not passed. */
        WAITING,
        /** A move would help, and its pool may not be touched. */
        HELD,
        AUDITING,
        MOVING,
        STOPPED
    }

    static RebalanceStatus of(State state, String reason) {
        return new RebalanceStatus(state, reason, Map.of(), Optional.empty());
    }

    /** Why no move begins in the pool now; "" when one does. */
    public String reasonFor(String pool) {
        return reasonsByPool.getOrDefault(pool, reason);
    }
}
