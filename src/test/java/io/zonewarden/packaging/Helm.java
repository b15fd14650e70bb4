package io.zonewarden.packaging;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Prerequisites;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class Helm {
    static final String CHART = "k8s/chart";

    private Helm() {}

    /** Runs helm, with {@code input} for {@code --values=-}. */
    static Subprocess.Result run(String input, String... arguments) {
        List<String> command = Stream.concat(Stream.of(Prerequisites.program("helm")), Stream.of(arguments))
                .toList();
        return Subprocess.run(command, Map.of(), input);
    }

    static Subprocess.Result template(String chart, String namespace, String values) {
        return run(values, "template", "zonewarden", chart, "--namespace", namespace, "--values=-");
    }

    static Map<String, JsonNode> render(String chart, String namespace, String values) {
        return byKindAndName(Yaml.documents(template(chart, namespace, values).orThrow()));
    }

    static Map<String, JsonNode> byKindAndName(List<JsonNode> objects) {
        return objects.stream()
                .collect(Collectors.toMap(
                        object -> Json.text(object, "kind") + "/" + Json.text(object.at("/metadata/name")),
                        object -> object));
    }
}
