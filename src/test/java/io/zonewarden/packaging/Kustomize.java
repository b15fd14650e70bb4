package io.zonewarden.packaging;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

final class Kustomize {
    static final Path K8S = Path.of("k8s");

    private Kustomize() {}

    /** Writes a user's kustomization over {@code k8s}, with these {@code fields} in YAML, and returns its folder. */
    static Path overlay(Path scratch, Path k8s, String fields, String... components) throws IOException {
        Path overlay = Files.createTempDirectory(scratch, "overlay").toRealPath();
        Path base = overlay.relativize(k8s.toRealPath());
        ObjectNode kustomization = Yaml.yaml(fields);
        kustomization.putArray("resources").add(base.toString());
        for (String component : components) {
            kustomization.withArrayProperty("components").add(base + "/components/" + component);
        }
        Files.writeString(overlay.resolve("kustomization.yaml"), kustomization.toString());
        return overlay;
    }

    static List<JsonNode> render(Path folder) {
        List<String> command = List.of(Prerequisites.program("kubectl"), "kustomize", folder.toString());
        return Yaml.documents(Subprocess.run(command, Map.of(), "").orThrow());
    }

    /** The folder {@code k8s} of the last release. */
    static Path released() {
        return Prerequisites.releasedBuild().resolve("../../k8s").normalize();
    }
}
