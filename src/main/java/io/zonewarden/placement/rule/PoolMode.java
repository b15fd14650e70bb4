package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.records.PoolOrigin;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a mode means for one pool's next Machine.
 *
 * @param mode never NewPools
 * @param steeredFrom the domain that a pool which was there first has to leave for now; else ""
 */
public record PoolMode(Mode mode, String steeredFrom) {
    /** For a Machine of that pool, or for the template of one. */
    public static Mode of(ClusterState state, Machine machine, String pool) {
        return of(state.context().modeOf(machine), PlacementConstraints.of(state), pool, state::machines, state.now())
                .mode();
    }

    /** @param machines the Cluster's. They are asked for only under NewPools, and not for a pool that is known to be ours */
    public static PoolMode of(
            Mode mode, PlacementConstraints constraints, String pool, Supplier<List<Machine>> machines, Instant now) {
        if (mode != Mode.NEW_POOLS) {
            return new PoolMode(mode, "");
        }
        if (PoolOrigins.of(constraints, pool, List.of())
                .filter(PoolOrigin::spread)
                .isPresent()) {
            return new PoolMode(Mode.ASSIGN, "");
        }
        List<Machine> members = machines.get().stream()
                .filter(machine -> machine.pool().equals(pool))
                .toList();
        PoolOrigin origin = PoolOrigins.of(constraints, pool, members).orElse(null);
        if (origin == null || origin.spread()) {
            return new PoolMode(Mode.ASSIGN, "");
        }
        return origin.zones().stream()
                .filter(zone -> mustLeave(constraints, pool, zone, now))
                .findFirst()
                .or(() -> Optional.ofNullable(constraints.restoring().get(pool)).map(Machine::zone))
                .map(zone -> new PoolMode(Mode.ASSIGN, zone))
                .orElse(new PoolMode(Mode.OFF, ""));
    }

    /** Whoever asked for a drain or for Replace wants the replacements elsewhere. Left alone, they would come back. */
    private static boolean mustLeave(PlacementConstraints constraints, String pool, String zone, Instant now) {
        return constraints.policy().domain(zone).drain()
                || (constraints.policy().outage().replaces()
                        && (constraints.isOut(zone) || constraints.isBackedOff(pool, zone, now)));
    }
}
