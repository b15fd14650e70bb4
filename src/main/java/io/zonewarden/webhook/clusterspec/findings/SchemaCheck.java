package io.zonewarden.webhook.clusterspec.findings;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.format.Format;
import com.networknt.schema.path.NodePath;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Times;
import io.zonewarden.platform.yaml.FieldPath;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A JSON Schema's errors as findings. Where a schema has a title, that is the remedy's text. */
public final class SchemaCheck {
    private static final Dialect DIALECT =
            Dialect.builder(Dialects.getDraft7()).format(new KubernetesTime()).build();

    /** The library's own format refuses some times that the API server accepts. */
    private static final class KubernetesTime implements Format {
        @Override
        public String getName() {
            return "date-time";
        }

        @Override
        public boolean matches(ExecutionContext context, String value) {
            return Times.parse(value).isPresent();
        }
    }

    private final JsonNode definition;
    private final Schema validator;

    public SchemaCheck(JsonNode definition) {
        this.definition = definition;
        validator = SchemaRegistry.withDefaultDialect(DIALECT).getSchema(definition);
        validator.initializeValidators();
    }

    public void check(Findings findings) {
        Set<FieldPath> wrong = new HashSet<>();
        for (var error : validator.validate(withoutEmptyFields(findings.at(FieldPath.ROOT)))) {
            FieldPath path = pathOf(error.getInstanceLocation());
            JsonNode schema = schemaOf(path);
            String key = error.getProperty();
            if (error.getKeyword().equals("additionalProperties")) {
                findings.unknownKey(path, key, suggestions(schema, key));
            } else if (error.getKeyword().equals("required")) {
                findings.add(Rule.MISSING_FIELD, path.child(key), "required; add " + wanted(schemaOf(path.child(key))));
            } else if (wrong.add(path)) {
                findings.wrongValue(path, wanted(schema));
            }
        }
    }

    /** A key with nothing after it, often because its lines are commented out, counts as absent. */
    private static JsonNode withoutEmptyFields(JsonNode value) {
        if (value.isArray()) {
            ArrayNode array = Json.array();
            value.forEach(item -> array.add(withoutEmptyFields(item)));
            return array;
        }
        if (!value.isObject()) {
            return value;
        }
        ObjectNode object = Json.object();
        value.propertyStream()
                .filter(field -> !field.getValue().isNull())
                .forEach(field -> object.set(field.getKey(), withoutEmptyFields(field.getValue())));
        return object;
    }

    private static FieldPath pathOf(NodePath location) {
        FieldPath path = FieldPath.ROOT;
        for (int i = 0; i < location.getNameCount(); i++) {
            path = location.getElement(i) instanceof Integer index ? path.item(index) : path.child(location.getName(i));
        }
        return path;
    }

    private JsonNode schemaOf(FieldPath path) {
        JsonNode schema = definition;
        for (FieldPath.Step step : path.steps()) {
            if (step instanceof FieldPath.Name field) {
                JsonNode named = schema.path("properties").path(field.name());
                schema = named.isMissingNode() ? schema.path("additionalProperties") : named;
            } else {
                schema = schema.path("items");
            }
            schema =
                    schema.has("$ref") ? definition.at(Json.text(schema, "$ref").substring(1)) : schema;
        }
        return schema;
    }

    private static String wanted(JsonNode schema) {
        if (schema.has("enum") && !schema.has("title")) {
            return "one of " + String.join(", ", Json.strings(schema.path("enum")));
        }
        return switch (Json.text(schema, "type")) {
            case "object" -> "a mapping";
            case "array" -> schema.path("title").asText("a list");
            case "string" -> schema.path("title").asText("text");
            default -> Json.text(schema, "title");
        };
    }

    /** A misspelt key, or one that another release kept a level higher, as with {@code audit.server}. */
    private static List<String> suggestions(JsonNode schema, String key) {
        JsonNode properties = schema.path("properties");
        List<String> known = properties.propertyStream().map(Map.Entry::getKey).toList();
        return Spelling.closest(key, known)
                .map(List::of)
                .orElseGet(() -> known.stream()
                        .filter(section ->
                                properties.path(section).path("properties").has(key))
                        .map(section -> section + "." + key)
                        .toList());
    }
}
