package io.zonewarden.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import java.time.Instant;
import java.util.Optional;

/**
 * What a Machine's status says of it and its Node.
 *
 * @param nodeName "" until a Node has joined
 * @param checkFailed a MachineHealthCheck has found it unhealthy
 * @param bootstrapped when its bootstrap data became ready, if it says
 */
public record MachineHealth(
        String nodeName,
        boolean failed,
        boolean checkFailed,
        NodeStatus node,
        Optional<Instant> bootstrapped,
        Optional<Instant> deletionBegan) {

    static MachineHealth of(JsonNode machine) {
        JsonNode status = machine.path("status");
        JsonNode failure = status.has("deprecated") ? status.path("deprecated").path("v1beta1") : status;
        return new MachineHealth(
                Json.text(status.path("nodeRef"), "name"),
                Json.text(status, "phase").equals("Failed")
                        || failure.hasNonNull("failureReason")
                        || failure.hasNonNull("failureMessage"),
                Condition.is(machine, "HealthCheckSucceeded", "False"),
                NodeStatus.ofMachine(machine),
                Condition.find(machine, "BootstrapConfigReady")
                        .or(() -> Condition.find(machine, "BootstrapReady"))
                        .filter(Condition::isTrue)
                        .map(Condition::since),
                Json.instant(machine.at("/metadata/deletionTimestamp")));
    }

    public boolean hasNode() {
        return !nodeName.isEmpty();
    }

    /** It has a Node, which its conditions do not call into doubt. */
    public boolean nodeHealthy() {
        return node.up();
    }
}
