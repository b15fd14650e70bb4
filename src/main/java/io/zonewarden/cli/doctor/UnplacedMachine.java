package io.zonewarden.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.placement.Placer;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A Machine that has no domain.
 *
 * @param restored it was created again, by a move or from a backup, when it already ran
 */
record UnplacedMachine(Machine machine, Optional<Reference> infrastructure, boolean restored) {
    /** Fields get their owner before admission, which may take this long, and the creation time is set after it. */
    private static final Duration ADMISSION = Duration.ofMinutes(1);

    /** clusterctl puts the old managedFields back. Otherwise, whoever created it also gave it its providerID. */
    static boolean wasRestored(JsonNode object) {
        Instant earliest = Json.instant(object.at("/metadata/creationTimestamp"))
                .orElse(Instant.EPOCH)
                .minus(ADMISSION);
        return object.at("/metadata/managedFields").valueStream().anyMatch(entry -> {
            JsonNode spec = entry.at("/fieldsV1/f:spec");
            return (spec.has("f:clusterName") && spec.has("f:providerID"))
                    || Json.instant(entry.path("time"))
                            .filter(earliest::isAfter)
                            .isPresent();
        });
    }

    /** Whether placement should have given it a domain, unless its InfraMachine is pinned. */
    boolean wasOursToPlace(ClusterContext context, Mode defaultMode, List<Machine> ofCluster) {
        // It may run by now, which under NewPools must not count as a pool that was there first.
        Mode mode = PoolMode.of(
                        Mode.of(machine, context.policy(), defaultMode),
                        PlacementConstraints.of(context),
                        machine.pool(),
                        () -> ofCluster.stream()
                                .filter(other -> other.created().isBefore(machine.created()))
                                .toList(),
                        context.now())
                .mode();
        return mode == Mode.ASSIGN
                && !restored
                && !machine.deleting()
                && machine.role() != Machine.Role.MACHINE_POOL
                && Placer.exemption(Optional.of(PlacementConstraints.of(context)))
                        .isEmpty()
                && domains(context) > 0;
    }

    /** How many domains suit it. */
    int domains(ClusterContext context) {
        return PlacementConstraints.of(context)
                .withDomainsOf(List.of(machine), List.of())
                .domainsFor(machine.pool())
                .size();
    }
}
