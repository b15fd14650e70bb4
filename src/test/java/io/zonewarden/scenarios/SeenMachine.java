package io.zonewarden.scenarios;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;

/** A Machine as the API server has it. It is read without the product's code, which is what the scenarios judge. */
record SeenMachine(JsonNode json) {

    String name() {
        return Json.text(json.at("/metadata/name"));
    }

    /** Its {@code spec.failureDomain}, or "". */
    String domain() {
        return Json.text(json.at("/spec/failureDomain"));
    }

    /** Where the cloud runs it. */
    String zone() {
        return domain().isEmpty() ? Scenario.DEFAULT_ZONE : domain();
    }

    /** Its MachineDeployment, or "". */
    String pool() {
        return label("cluster.x-k8s.io/deployment-name");
    }

    boolean isWorker() {
        return !json.at("/metadata/labels").has("cluster.x-k8s.io/control-plane");
    }

    boolean isDeleting() {
        return json.path("metadata").has("deletionTimestamp");
    }

    /** Its Node is ready, and it is not being deleted. */
    boolean isReady() {
        return !isDeleting()
                && json.at("/status/conditions")
                        .valueStream()
                        .anyMatch(condition -> Json.text(condition, "type").equals("NodeReady")
                                && Json.text(condition, "status").equals("True"));
    }

    String label(String key) {
        return Json.text(json.at("/metadata/labels"), key);
    }

    String annotation(String key) {
        return Json.text(json.at("/metadata/annotations"), key);
    }

    @Override
    public String toString() {
        return "%-28s %-6s %-12s %-9s of %-19s %s"
                .formatted(
                        name(),
                        domain().isEmpty() ? "(none)" : domain(),
                        Json.text(json.at("/status/phase")),
                        isReady() ? "ready" : "not ready",
                        Json.text(json.at("/metadata/ownerReferences/0/kind")),
                        annotation("zonewarden.io/reason"));
    }
}
