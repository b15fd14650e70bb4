package io.zonewarden.testing;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Runs the manual's uninstall, and searches a dump of the whole cluster for what it left. */
public final class Uninstall {
    private static final String SELECTOR_LABEL = "zonewarden\\.io/(pool|domain)\\b";
    private static final Set<String> LABEL_FIELDS = Set.of("labels", "f:labels", "matchLabels", "selector");

    private Uninstall() {}

    /** Runs the commands under "Uninstall" in docs/install.md, and returns its output. */
    public static String run(ApiServer server) throws IOException {
        String commands = Files.readString(Path.of("docs/install.md"))
                .split("\n## Uninstall\n")[1]
                .split("```(sh)?\n")[1];
        String script = "set -e\nzonewarden() { %s \"$@\"; }\nkubectl() { %s \"$@\"; }\n%s"
                .formatted(
                        quoted(Service.command()),
                        quoted(List.of(
                                Prerequisites.program("kubectl"),
                                "--cache-dir=" + server.directory().resolve("kubectl-cache"))),
                        commands);
        return server.run(List.of("sh", "-c", script), "").orThrow();
    }

    /** Every mention of our name in these namespaces or outside any, other than the labels that children select by. */
    public static List<String> traces(ApiServer server, Predicate<String> namespaces) {
        String kinds = server.kubectl("api-resources", "--verbs=list", "-o", "name")
                .lines()
                .collect(Collectors.joining(","));
        List<String> traces = new ArrayList<>();
        for (JsonNode object : Json.parse(server.kubectl("get", kinds, "-A", "-o", "json", "--show-managed-fields"))
                .path("items")) {
            Key key = Key.of(object);
            if (key.namespace().isEmpty() || namespaces.test(key.namespace())) {
                search(Json.text(object, "kind") + " " + key + " ", object, false, traces);
            }
        }
        return traces;
    }

    private static void search(String path, JsonNode node, boolean inLabels, List<String> traces) {
        if (node.isTextual() && mentionsUs(node.textValue(), inLabels)) {
            traces.add(path + ": " + node.textValue());
        }
        if (node.isArray()) {
            node.forEach(element -> search(path, element, inLabels, traces));
        }
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            String below = path + "." + field.getKey();
            if (mentionsUs(field.getKey(), inLabels)) {
                traces.add(below);
            }
            search(below, field.getValue(), inLabels || LABEL_FIELDS.contains(field.getKey()), traces);
        }
    }

    private static boolean mentionsUs(String text, boolean inLabels) {
        String rest = (inLabels ? text.replaceAll(SELECTOR_LABEL, "") : text).toLowerCase(Locale.ROOT);
        return rest.contains("zonewarden") || rest.contains("zonalpool") || rest.contains("sufficientnodes");
    }

    private static String quoted(List<String> words) {
        return words.stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
    }
}
