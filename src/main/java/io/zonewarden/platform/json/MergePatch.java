package io.zonewarden.platform.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** JSON Merge Patches (RFC 7386), in which a key that is left out stays, and null removes one. */
public final class MergePatch {
    private MergePatch() {}

    /** The patch that turns one object into the other. Empty when they are the same. */
    public static ObjectNode between(JsonNode from, JsonNode to) {
        ObjectNode patch = Json.object();
        from.properties().stream()
                .filter(field -> !to.has(field.getKey()))
                .forEach(field -> patch.putNull(field.getKey()));
        to.properties().forEach(field -> {
            JsonNode before = from.path(field.getKey());
            JsonNode after = field.getValue();
            if (!before.equals(MergePatch::compareScalars, after)) {
                patch.set(field.getKey(), before.isObject() && after.isObject() ? between(before, after) : after);
            }
        });
        return patch;
    }

    /** Makes the patch a compare-and-swap against the object as it was read. */
    public static ObjectNode guarded(ObjectNode patch, JsonNode read) {
        patch.withObjectProperty("metadata")
                .put("resourceVersion", Json.text(read.path("metadata"), "resourceVersion"));
        return patch;
    }

    /** Jackson tells the int 1 from the long 1, and JSON does not. */
    private static int compareScalars(JsonNode one, JsonNode other) {
        if (one.isNumber() && other.isNumber()) {
            return one.decimalValue().compareTo(other.decimalValue());
        }
        return one.equals(other) ? 0 : 1;
    }

    /** Changes the object as the API server would. */
    public static void apply(ObjectNode object, JsonNode patch) {
        patch.forEachEntry((field, value) -> {
            if (value.isNull()) {
                object.remove(field);
            } else if (value.isObject()) {
                apply(object.get(field) instanceof ObjectNode inner ? inner : object.putObject(field), value);
            } else {
                object.set(field, value.deepCopy());
            }
        });
    }
}
