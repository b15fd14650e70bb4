package io.zonewarden.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.ControlPlane;
import io.zonewarden.testing.Reviews;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The three pods of the benchmarks. */
enum BenchPods {
    ALLOWED,
    DENIED,
    DEFAULTED;

    ObjectNode manifest() throws IOException {
        ObjectNode pod = Yaml.yaml(Files.readString(Path.of("src/bench/pod.yaml")));
        if (this == DENIED) {
            pod.withObject("/spec/containers/1").set("securityContext", Yaml.yaml("privileged: true"));
        } else if (this == DEFAULTED) {
            pod.withObject("/spec").remove("securityContext");
            pod.at("/spec/containers").forEach(container -> ((ObjectNode) container).remove("securityContext"));
        }
        return pod;
    }

    /** With the defaults and managedFields that a real API server gives the pod. */
    JsonNode review(ControlPlane plane) throws IOException {
        String stored = plane.kubectlWithInput(
                        manifest().toString(), "create", "--dry-run=server", "--show-managed-fields", "-ojson", "-f-")
                .orThrow();
        return Reviews.create(Json.parse(stored)).json();
    }
}
