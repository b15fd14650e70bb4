package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** One document of a source, or one item of a List. */
public final class Document {
    /** A key written twice in one mapping. The last value is the one that counts. */
    public record RepeatedKey(String key, Position first, Position again) {}

    private final Node root;
    private final List<RepeatedKey> repeatedKeys;

    Document(Node root, List<RepeatedKey> repeatedKeys) {
        this.root = root;
        this.repeatedKeys = List.copyOf(repeatedKeys);
    }

    /** Aliases share their anchor's nodes, so copy the tree before changing it. */
    public JsonNode root() {
        return root.value();
    }

    /** The number of its values, as a measure of the memory that it takes. */
    public long size() {
        return root.weight();
    }

    public List<RepeatedKey> repeatedKeys() {
        return repeatedKeys;
    }

    /** Where the field was written or, when it is absent, the nearest thing around it. */
    public Position positionOf(FieldPath path) {
        Node node = root;
        for (FieldPath.Step step : path.steps()) {
            Node child = null;
            if (step instanceof FieldPath.Name field) {
                child = node.fields().get(field.name());
            } else if (step instanceof FieldPath.Index item
                    && item.index() < node.items().size()) {
                child = node.items().get(item.index());
            }
            if (child == null) {
                break;
            }
            node = child;
        }
        return node.position();
    }
}
