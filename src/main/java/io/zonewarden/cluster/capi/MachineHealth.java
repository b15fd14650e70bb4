package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Optional;

/**
 * What a Machine's status says of it and its Node.
 *
 * @param nodeName "" until a Node has joined
 * @param failed its status reports a terminal failure, and no Ready Node contradicts that
 * @param checkFailed a MachineHealthCheck has found it unhealthy
 * @param bootstrapped when its bootstrap data became ready, if it says
 * @param launchFailure the provider's reason, while it reports one that is known to mean a failed launch; else ""
 */
public record MachineHealth(
        String nodeName,
        boolean failed,
        boolean checkFailed,
        NodeStatus node,
        Optional<Instant> bootstrapped,
        Optional<Instant> deletionBegan,
        String launchFailure) {

    static MachineHealth of(JsonNode machine) {
        JsonNode status = machine.path("status");
        JsonNode failure = status.has("deprecated") ? status.path("deprecated").path("v1beta1") : status;
        NodeStatus node = NodeStatus.ofMachine(machine);
        // Some providers never clear failureReason, though the instance has been started again.
        boolean contradicted = node.up() && node.since().isAfter(Instant.EPOCH);
        return new MachineHealth(
                Json.shortText(status.path("nodeRef"), "name"),
                !contradicted
                        && (Json.text(status, "phase").equals("Failed")
                                || failure.hasNonNull("failureReason")
                                || failure.hasNonNull("failureMessage")),
                Condition.is(machine, "HealthCheckSucceeded", "False"),
                node,
                Condition.find(machine, "BootstrapConfigReady")
                        .or(() -> Condition.find(machine, "BootstrapReady"))
                        .filter(Condition::isTrue)
                        .map(Condition::since),
                Json.instant(machine.at("/metadata/deletionTimestamp")),
                LaunchFailures.of(machine));
    }

    public boolean hasNode() {
        return !nodeName.isEmpty();
    }

    /** It has a Node, which its conditions do not call into doubt. */
    public boolean nodeHealthy() {
        return node.up();
    }
}
