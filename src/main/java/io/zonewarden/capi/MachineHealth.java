package io.zonewarden.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;

/**
 * What a Machine's status says of its Node.
 *
 * @param nodeName "" until a Node has joined
 * @param checkFailed a MachineHealthCheck has found it unhealthy
 */
public record MachineHealth(String nodeName, boolean failed, boolean nodeHealthy, boolean checkFailed) {

    static MachineHealth of(JsonNode machine) {
        JsonNode status = machine.path("status");
        JsonNode failure = status.has("deprecated") ? status.path("deprecated").path("v1beta1") : status;
        return new MachineHealth(
                Json.text(status.path("nodeRef"), "name"),
                Json.text(status, "phase").equals("Failed")
                        || failure.hasNonNull("failureReason")
                        || failure.hasNonNull("failureMessage"),
                !Condition.is(machine, "NodeHealthy", "False"),
                Condition.is(machine, "HealthCheckSucceeded", "False"));
    }

    public boolean hasNode() {
        return !nodeName.isEmpty();
    }
}
