package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.PoolOrigin;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Tells each pool's {@link PoolOrigin}. Its Machines show it while it has any, and the record keeps the answer through a
 * remediation or a scale to zero.
 */
public final class PoolOrigins {
    private PoolOrigins() {}

    /**
     * What the record should hold now, by pool.
     *
     * @param installed when the service first ran. Asked only about a pool that wants no Machines
     */
    public static Map<String, PoolOrigin> in(ClusterState state, Supplier<Instant> installed) {
        PlacementConstraints constraints = PlacementConstraints.of(state.context());
        Set<String> names = new TreeSet<>(Set.of(SpreadGroup.CONTROL_PLANE, SpreadGroup.LOOSE_WORKERS));
        state.pools().stream().map(Pool::name).filter(SpreadGroup::isPlacedByUs).forEach(names::add);
        Map<String, PoolOrigin> origins = new TreeMap<>();
        for (String name : names) {
            Pool pool = state.pool(name);
            Optional<PoolOrigin> origin = of(constraints, name, pool.machinesAndDetached());
            if (origin.isPresent()) {
                origins.put(name, origin.get());
            } else if (pool.deployment()
                    .filter(deployment ->
                            deployment.desired() == 0 && deployment.created().isBefore(installed.get()))
                    .isPresent()) {
                origins.put(name, new PoolOrigin(false, Set.of()));
            }
        }
        return origins;
    }

    /** Empty for a new pool, of which nothing runs without a domain and nothing has been placed. */
    static Optional<PoolOrigin> of(PlacementConstraints constraints, String pool, List<Machine> members) {
        Optional<PoolOrigin> recorded =
                Optional.ofNullable(constraints.origins().get(pool));
        if (recorded.filter(PoolOrigin::spread).isPresent() || members.stream().anyMatch(PoolOrigins::wasSpread)) {
            return Optional.of(PoolOrigin.SPREAD);
        }
        List<String> homes =
                members.stream().flatMap(machine -> homeOf(machine).stream()).toList();
        if (recorded.isEmpty() && homes.isEmpty()) {
            return Optional.empty();
        }
        Set<String> zones = new TreeSet<>(homes);
        zones.retainAll(constraints.cluster().domainNames());
        recorded.ifPresent(before -> zones.addAll(before.zones()));
        return Optional.of(new PoolOrigin(false, zones));
    }

    /** We chose its domain, and not merely to replace a Machine of a pool that was there first. */
    public static boolean wasSpread(Machine machine) {
        return !machine.annotation(Marks.RESERVATION).isEmpty()
                && machine.annotation(Marks.STEERED_FROM).isEmpty();
    }

    /**
     * Where a Machine shows that its pool runs without us; "" if its zone is unknown. One that names a domain shows
     * nothing: left alone, its replacement would go to the provider's default zone, and not stay either.
     */
    private static Optional<String> homeOf(Machine machine) {
        if (machine.domain().isEmpty()) {
            return Optional.of(machine.zone())
                    .filter(zone -> machine.hasProviderId() || machine.health().hasNode());
        }
        return Optional.of(machine.annotation(Marks.STEERED_FROM))
                .filter(zone -> !zone.isEmpty() && !machine.controlPlane());
    }
}
