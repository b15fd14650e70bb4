package io.zonewarden.webhook.clusterspec.findings;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.Source;
import java.util.Locale;
import java.util.function.Predicate;

/** The types of the fields that rules read. To a rule, a value of another type looks like an absent one. */
public final class FieldTypes {
    private enum Type {
        MAPPING("a mapping", JsonNode::isObject),
        LIST("a list", JsonNode::isArray),
        TEXT("text, in quotes if it looks like a number or a boolean", JsonNode::isTextual),
        BOOLEAN("true or false, without quotes", JsonNode::isBoolean),
        INTEGER("a whole number, without quotes", JsonNode::isIntegralNumber);

        private final String wanted;

        @SuppressWarnings("ImmutableEnumChecker") // Method references have no state.
        private final Predicate<JsonNode> test;

        Type(String wanted, Predicate<JsonNode> test) {
            this.wanted = wanted;
            this.test = test;
        }
    }

    private final JsonNode shape;

    /**
     * @param shape YAML that is laid out as the object is, with {@code text}, {@code boolean} or {@code integer} for
     *     each value, one item in each list, and the key {@code *} for any key
     */
    public FieldTypes(String shape) {
        this.shape = Source.of("shape", shape).objects().get(0);
    }

    /** Reports each field below the path that has another type. */
    public void check(Findings findings, FieldPath path) {
        check(findings, path, findings.at(path), shape);
    }

    private static void check(Findings findings, FieldPath path, JsonNode value, JsonNode shape) {
        if (!Json.isSet(value)) {
            return;
        }
        Type type = shape.isObject()
                ? Type.MAPPING
                : shape.isArray() ? Type.LIST : Type.valueOf(shape.asText().toUpperCase(Locale.ROOT));
        if (!type.test.test(value)) {
            findings.wrongValue(path, type.wanted);
        } else if (type == Type.LIST) {
            for (int i = 0; i < value.size(); i++) {
                check(findings, path.item(i), value.get(i), shape.get(0));
            }
        } else {
            value.forEachEntry((key, child) -> {
                JsonNode expected = shape.path(shape.has(key) ? key : "*");
                if (!expected.isMissingNode()) {
                    check(findings, path.child(key), child, expected);
                }
            });
        }
    }
}
