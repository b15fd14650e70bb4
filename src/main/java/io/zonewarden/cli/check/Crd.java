package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.findings.SchemaCheck;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A CRD's schema, as the API server applies it. Its CEL rules are not run. */
record Crd(String kind, String apiVersion, JsonNode schema, SchemaCheck validator) {
    private static final List<String> KEYWORDS = List.of(
            "type",
            "enum",
            "required",
            "minimum",
            "maximum",
            "minLength",
            "maxLength",
            "minItems",
            "maxItems",
            "pattern");

    static Crd of(JsonNode definition) {
        JsonNode version = definition.at("/spec/versions/0");
        JsonNode schema = version.at("/schema/openAPIV3Schema");
        ObjectNode jsonSchema = toJsonSchema(schema);
        // The API server ignores a status that is applied.
        jsonSchema.withObjectProperty("properties").putObject("status");
        return new Crd(
                Json.text(definition.at("/spec/names/kind")),
                Json.text(definition.at("/spec/group")) + "/" + Json.text(version, "name"),
                schema,
                new SchemaCheck(jsonSchema));
    }

    void check(Findings findings) {
        if (!Json.text(findings.at(FieldPath.of("apiVersion"))).equals(apiVersion)) {
            findings.wrongValue(FieldPath.of("apiVersion"), apiVersion);
        }
        validator.check(findings);
        checkListKeys(findings, FieldPath.of("spec"), schema.at("/properties/spec"));
    }

    /** JSON Schema has no word for a list whose entries are told apart by a key. */
    private static void checkListKeys(Findings findings, FieldPath path, JsonNode schema) {
        schema.path("properties").forEachEntry((name, property) -> checkListKeys(findings, path.child(name), property));
        String listType = Json.text(schema, "x-kubernetes-list-type");
        List<String> keys = Json.strings(schema.path("x-kubernetes-list-map-keys"));
        Set<List<JsonNode>> seen = new HashSet<>();
        for (FieldPath item : findings.items(path)) {
            JsonNode value = findings.at(item);
            List<JsonNode> key = keys.isEmpty()
                    ? List.of(value)
                    : keys.stream().map(value::path).toList();
            if ((listType.equals("set") || listType.equals("map")) && Json.isSet(key.get(0)) && !seen.add(key)) {
                findings.add(Rule.INVALID_VALUE, item, Findings.show(key.get(0)) + " is listed twice; keep one entry");
            }
            checkListKeys(findings, item, schema.path("items"));
        }
    }

    private static ObjectNode toJsonSchema(JsonNode schema) {
        ObjectNode converted = Json.object();
        KEYWORDS.stream().filter(schema::has).forEach(keyword -> converted.set(keyword, schema.get(keyword)));
        if (schema.path("x-kubernetes-int-or-string").booleanValue()) {
            converted.putArray("type").add("integer").add("string");
        }
        if (Json.text(schema, "format").equals("date-time")) {
            converted.put("format", "date-time");
        }
        schema.path("properties")
                .forEachEntry((name, property) ->
                        converted.withObjectProperty("properties").set(name, toJsonSchema(property)));
        Stream.of("items", "additionalProperties")
                .filter(schema::has)
                .forEach(keyword -> converted.set(keyword, toJsonSchema(schema.get(keyword))));
        if (schema.has("properties")
                && !schema.path("x-kubernetes-preserve-unknown-fields").booleanValue()) {
            converted.put("additionalProperties", false);
        }
        return converted.put("title", wanted(schema));
    }

    private static String wanted(JsonNode schema) {
        if (schema.has("enum")) {
            // Without quotes, YAML reads Off as false.
            return "one of "
                    + String.join(", ", Json.strings(schema.path("enum"))).replace("Off", "\"Off\" (in quotes)");
        }
        String pattern = schema.has("pattern") ? " that matches " + Json.text(schema, "pattern") : "";
        return switch (Json.text(schema, "type")) {
            case "integer" -> "a whole number" + range(schema, "minimum", "maximum", "");
            case "boolean" -> "true or false, without quotes";
            case "array" -> "a list" + range(schema, "minItems", "maxItems", " entries");
            case "string" ->
                Json.text(schema, "format").equals("date-time")
                        ? "a time such as 2027-01-05T06:00:00Z"
                        : "text"
                                + (pattern.isEmpty()
                                        ? range(schema, "minLength", "maxLength", " characters")
                                        : pattern);
            default -> "a whole number, or text" + pattern;
        };
    }

    private static String range(JsonNode schema, String least, String most, String unit) {
        if (schema.has(least) && schema.has(most)) {
            return " of " + schema.get(least) + " to " + schema.get(most) + unit;
        }
        return schema.has(least)
                ? " of at least " + schema.get(least) + unit
                : schema.has(most) ? " of at most " + schema.get(most) + unit : "";
    }
}
