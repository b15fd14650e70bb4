package io.zonewarden.disruption;

import io.zonewarden.capi.Machine;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.time.Instant;
import java.util.List;

/**
 * A Machine that we hold or have detached.
 *
 * @param state {@code held} or {@code detached}
 * @param reason Outage, FailedLaunch, Drain or Rebalance
 */
public record Marked(Machine machine, String state, String reason, Instant since) {
    public static List<Marked> in(ClusterSnapshot snapshot) {
        return snapshot.machines().stream()
                .flatMap(machine -> Detachment.of(machine)
                        .map(detachment -> new Marked(
                                machine, "detached", detachment.cause().text(), detachment.since()))
                        .or(() -> Holds.since(machine)
                                .map(since -> new Marked(machine, "held", Detachment.Cause.OUTAGE.text(), since)))
                        .stream())
                .toList();
    }
}
