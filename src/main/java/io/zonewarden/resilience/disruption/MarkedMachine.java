package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Instant;
import java.util.List;

/**
 * A Machine that we hold or have detached.
 *
 * @param state {@code held} or {@code detached}
 * @param reason as its mark spells it
 */
public record MarkedMachine(Machine machine, String state, String reason, Instant since) {
    public static List<MarkedMachine> in(ClusterState state) {
        return state.machines().stream()
                .flatMap(machine -> Detachment.of(machine)
                        .map(detachment -> new MarkedMachine(
                                machine, "detached", detachment.cause().text(), detachment.since()))
                        .or(() -> Holds.since(machine)
                                .map(since -> new MarkedMachine(
                                        machine, "held", OutageFormat.text(Holds.reason(machine)), since)))
                        .stream())
                .toList();
    }
}
