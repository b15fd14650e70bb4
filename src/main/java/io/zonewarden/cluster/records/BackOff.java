package io.zonewarden.cluster.records;

import java.time.Instant;
import java.util.Set;

/**
 * A domain where new Machines have been failing. Placement avoids it before {@code until}. From then on it is on trial:
 * placement lets one Machine try it, and avoids it again until the back-off is lifted or renewed.
 *
 * @param strikes how often in a row it has backed off, from 1
 *
 */
public record BackOff(String domain, Instant until, int strikes, String reason, Scope scope) {
    /**
     * Whom a back-off binds.
     *
     * @param pool "" for all
     * @param shared nothing has launched in the domain lately, so other pools heed it too
     * @param spared but not these, which have a working Machine there
     */
    public record Scope(String pool, boolean shared, Set<String> spared) {
        public static final Scope CLUSTER = new Scope("", false, Set.of());
    }

    public boolean binds(String pool) {
        return scope.pool().isEmpty()
                || scope.pool().equals(pool)
                || (scope.shared() && !scope.spared().contains(pool));
    }
}
