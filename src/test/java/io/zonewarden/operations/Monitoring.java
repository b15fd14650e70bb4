package io.zonewarden.operations;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The alerts and the dashboard that we ship. */
final class Monitoring {
    private Monitoring() {}

    static List<JsonNode> alerts() throws IOException {
        return Yaml.yaml(Files.readString(Path.of("k8s/components/monitoring/alerts.yaml")))
                .findParents("alert");
    }

    static JsonNode dashboard() throws IOException {
        return Json.parse(Files.readString(Path.of("k8s/monitoring/dashboard.json")));
    }

    static Path writeRules(Path directory) throws IOException {
        return Files.writeString(
                directory.resolve("rules.yaml"),
                Subprocess.run(List.of("k8s/monitoring/plain-rules"), Map.of(), "")
                        .orThrow());
    }

    static Subprocess.Result promtool(String input, String... arguments) {
        return Subprocess.run(
                Stream.concat(Stream.of(Prerequisites.program("promtool")), Stream.of(arguments))
                        .toList(),
                Map.of(),
                input);
    }
}
