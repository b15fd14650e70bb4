package io.zonewarden.webhook;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** An RFC 6902 patch that only adds, so it cannot drop a field that we do not know. */
public record JsonPatch(List<Add> operations) {
    public static final JsonPatch NONE = new JsonPatch(List.of());

    /** A path is a list of unescaped keys and array indexes; "-" appends to an array. */
    public record Add(List<String> path, JsonNode value) {}

    public static Builder on(JsonNode object) {
        return new Builder(object);
    }

    public boolean isEmpty() {
        return operations.isEmpty();
    }

    public ArrayNode toJson() {
        ArrayNode json = Json.array();
        for (Add add : operations) {
            StringBuilder pointer = new StringBuilder();
            add.path()
                    .forEach(key ->
                            pointer.append('/').append(key.replace("~", "~0").replace("/", "~1")));
            json.addObject().put("op", "add").put("path", pointer.toString()).set("value", add.value());
        }
        return json;
    }

    /** A patched copy of the object that the patch was built on. */
    public JsonNode applyTo(JsonNode object) {
        return overlay(object).deepCopy();
    }

    /** As {@link #applyTo}, but it shares with the object whatever the patch does not touch, so it is only for reading. */
    public JsonNode overlay(JsonNode object) {
        JsonNode root = shallowCopy(object);
        Set<JsonNode> copied = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Add add : operations) {
            int last = add.path().size() - 1;
            JsonNode parent = root;
            for (String key : add.path().subList(0, last)) {
                JsonNode next = child(parent, key);
                if (!copied.contains(next)) {
                    next = shallowCopy(next);
                    copied.add(next);
                    put(parent, key, next);
                }
                parent = next;
            }
            put(parent, add.path().get(last), add.value());
        }
        return root;
    }

    private static JsonNode shallowCopy(JsonNode node) {
        return node instanceof ArrayNode array
                ? Json.array().addAll(array)
                : Json.object().setAll((ObjectNode) node);
    }

    private static void put(JsonNode parent, String key, JsonNode value) {
        if (!(parent instanceof ArrayNode array)) {
            ((ObjectNode) parent).set(key, value);
        } else if (key.equals("-")) {
            array.add(value);
        } else {
            array.set(Integer.parseInt(key), value);
        }
    }

    private static JsonNode child(JsonNode parent, String key) {
        return parent.isArray() ? parent.path(Integer.parseInt(key)) : parent.path(key);
    }

    /** Creates missing parents once, and leaves out what would change nothing. */
    public static final class Builder {
        private final JsonNode object;
        private final List<Add> operations = new ArrayList<>();
        private final Set<List<String>> created = new HashSet<>();

        private Builder(JsonNode object) {
            this.object = object;
        }

        public Builder set(List<String> path, String value) {
            return set(path, TextNode.valueOf(value));
        }

        /** Sets a field of an object. */
        public Builder set(List<String> path, JsonNode value) {
            if (!createParents(path).equals(value)) {
                operations.add(new Add(List.copyOf(path), value));
            }
            return this;
        }

        /** Appends to the array at the path. */
        public Builder append(List<String> path, JsonNode value) {
            if (!createParents(path).isArray() && created.add(List.copyOf(path))) {
                operations.add(new Add(List.copyOf(path), Json.array().add(value)));
            } else {
                List<String> end = new ArrayList<>(path);
                end.add("-");
                operations.add(new Add(end, value));
            }
            return this;
        }

        public JsonPatch build() {
            return operations.isEmpty() ? NONE : new JsonPatch(List.copyOf(operations));
        }

        /** Returns what the object holds at the path. */
        private JsonNode createParents(List<String> path) {
            JsonNode node = object;
            for (int depth = 1; depth <= path.size(); depth++) {
                node = child(node, path.get(depth - 1));
                if (depth < path.size() && !node.isContainerNode()) {
                    List<String> parent = List.copyOf(path.subList(0, depth));
                    if (created.add(parent)) {
                        operations.add(new Add(parent, Json.object()));
                    }
                }
            }
            return node;
        }
    }
}
