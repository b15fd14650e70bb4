package io.zonewarden.placement.rule;

import io.zonewarden.capi.Machine;
import io.zonewarden.policy.Mode;
import io.zonewarden.snapshot.ClusterSnapshot;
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
    public static Mode of(ClusterSnapshot snapshot, Machine machine, String pool) {
        return of(
                        snapshot.context().modeOf(machine),
                        Terms.of(snapshot.context()),
                        pool,
                        snapshot::machines,
                        snapshot.now())
                .mode();
    }

    /** @param machines the Cluster's. They are asked for only under NewPools, and not for a pool that is known to be ours */
    public static PoolMode of(Mode mode, Terms terms, String pool, Supplier<List<Machine>> machines, Instant now) {
        if (mode != Mode.NEW_POOLS) {
            return new PoolMode(mode, "");
        }
        if (PoolOrigin.of(terms, pool, List.of()).filter(PoolOrigin::spread).isPresent()) {
            return new PoolMode(Mode.ASSIGN, "");
        }
        List<Machine> members = machines.get().stream()
                .filter(machine -> machine.pool().equals(pool))
                .toList();
        PoolOrigin origin = PoolOrigin.of(terms, pool, members).orElse(null);
        if (origin == null || origin.spread()) {
            return new PoolMode(Mode.ASSIGN, "");
        }
        return origin.zones().stream()
                .filter(zone -> mustLeave(terms, pool, zone, now))
                .findFirst()
                .or(() -> lostAndUnpublished(terms, members))
                .map(zone -> new PoolMode(Mode.ASSIGN, zone))
                .orElse(new PoolMode(Mode.OFF, ""));
    }

    /** Whoever asked for a drain or for Replace wants the replacements elsewhere. Left alone, they would come back. */
    private static boolean mustLeave(Terms terms, String pool, String zone, Instant now) {
        return terms.policy().domain(zone).drain()
                || (terms.policy().outage().replaces()
                        && terms.backOffs(pool, zone).stream()
                                .anyMatch(backOff -> backOff.out() || now.isBefore(backOff.until())));
    }

    /** Some providers stop publishing a domain that has failed, and it then gets no back-off. */
    private static Optional<String> lostAndUnpublished(Terms terms, List<Machine> members) {
        return members.stream()
                .filter(machine -> terms.policy().outage().replaces()
                        && machine.health().node().down())
                .map(Machine::zone)
                .filter(zone ->
                        !zone.isEmpty() && !terms.cluster().domainNames().contains(zone))
                .findFirst();
    }
}
