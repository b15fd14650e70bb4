package io.zonewarden.placement.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Json;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Whether we have begun to spread a pool, or it was there first. Its Machines tell while it has any, and a record keeps
 * the answer through a remediation or a scale to zero.
 *
 * @param zones where a pool that was there first is known to run
 */
public record PoolOrigin(boolean spread, Set<String> zones) {
    public static final RecordKind<Map<String, PoolOrigin>> RECORDS =
            ClusterRecords.POOLS.as(PoolOrigin::read, PoolOrigin::write);

    private static final PoolOrigin SPREAD = new PoolOrigin(true, Set.of());

    /** On a Machine: the domain that it would have had without us. It is a control plane's, or an old pool's replacement. */
    public static final String STEERED_FROM = "zonewarden.io/steered-from";

    /**
     * What the record should hold now, by pool.
     *
     * @param installed when the service first ran. Asked only about a pool that wants no Machines
     */
    public static Map<String, PoolOrigin> in(ClusterState state, Supplier<Instant> installed) {
        PlacementConstraints constraints = PlacementConstraints.of(state.context());
        Map<String, List<Machine>> pools = state.machines().stream().collect(Collectors.groupingBy(Machine::pool));
        Stream.of(
                        Stream.of(SpreadGroup.CONTROL_PLANE, SpreadGroup.LOOSE_WORKERS),
                        state.sets().stream().map(MachineSet::pool),
                        state.deployments().stream().map(SpreadGroup::poolOf))
                .flatMap(names -> names)
                .forEach(pool -> pools.putIfAbsent(pool, List.of()));
        Map<String, PoolOrigin> origins = new TreeMap<>();
        pools.forEach((pool, members) -> of(constraints, pool, members).ifPresent(origin -> origins.put(pool, origin)));
        origins.keySet().removeIf(pool -> !SpreadGroup.isPlacedByUs(pool));
        for (MachineDeployment deployment : state.deployments()) {
            String pool = SpreadGroup.poolOf(deployment);
            if (deployment.desired() == 0
                    && !origins.containsKey(pool)
                    && deployment.created().isBefore(installed.get())) {
                origins.put(pool, new PoolOrigin(false, Set.of()));
            }
        }
        return origins;
    }

    /** Empty for a new pool, of which nothing runs without a domain and nothing has been placed. */
    static Optional<PoolOrigin> of(PlacementConstraints constraints, String pool, List<Machine> members) {
        Optional<PoolOrigin> recorded =
                Optional.ofNullable(constraints.origins().get(pool));
        if (recorded.filter(PoolOrigin::spread).isPresent() || members.stream().anyMatch(PoolOrigin::wasSpread)) {
            return Optional.of(SPREAD);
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
        return !machine.annotation("zonewarden.io/reservation").isEmpty()
                && machine.annotation(STEERED_FROM).isEmpty();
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
        return Optional.of(machine.annotation(STEERED_FROM)).filter(zone -> !zone.isEmpty() && !machine.controlPlane());
    }

    private static ObjectNode write(Map<String, PoolOrigin> origins) {
        ObjectNode pools = Json.object();
        origins.forEach((pool, origin) -> {
            ObjectNode entry = pools.putObject(pool).put("spread", origin.spread());
            origin.zones().forEach(zone -> entry.withArrayProperty("zones").add(zone));
        });
        return Json.object().put("pools", pools.toString());
    }

    private static Optional<Map<String, PoolOrigin>> read(JsonNode data) {
        Map<String, PoolOrigin> origins = new TreeMap<>();
        try {
            Json.parse(Json.text(data, "pools"))
                    .forEachEntry((pool, entry) -> origins.put(
                            pool,
                            new PoolOrigin(
                                    entry.path("spread").booleanValue(),
                                    new TreeSet<>(Json.strings(entry.path("zones"))))));
            return Optional.of(origins);
        } catch (UncheckedIOException notJson) {
            return Optional.empty();
        }
    }
}
