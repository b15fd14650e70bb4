package io.zonewarden.zonalpool;

import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * All that bears on a pool, other than its spec and its children.
 *
 * @param domains those that the pool lists, or else those that its Cluster publishes
 * @param zonePrefix what a Node's zone label has before the name of its domain
 * @param mode the Cluster's
 * @param health empty while the caches cannot be trusted
 * @param backedOff the domains that the whole Cluster avoids
 * @param otherMoves how much of the Cluster's budget for moves others are using
 * @param gracePeriod how long a domain may be unpublished before it counts as removed
 */
record PoolContext(
        List<String> domains,
        String zonePrefix,
        PlacementPolicy policy,
        Mode mode,
        Optional<DomainHealth> health,
        Set<String> backedOff,
        int otherMoves,
        Duration gracePeriod,
        Instant now) {}
