package io.zonewarden.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;

/** Test objects written as YAML. */
public final class Yaml {
    private Yaml() {}

    /** One document, after {@link String#formatted}. */
    public static ObjectNode yaml(String template, Object... arguments) {
        return (ObjectNode) documents(arguments.length == 0 ? template : template.formatted(arguments))
                .get(0);
    }

    public static List<JsonNode> documents(String text) {
        List<JsonNode> documents = new ArrayList<>();
        for (Object document : new org.yaml.snakeyaml.Yaml().loadAll(text)) {
            if (document != null) {
                documents.add(Json.MAPPER.valueToTree(document));
            }
        }
        return documents;
    }
}
