package io.zonewarden.platform.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;

/**
 * A value, and where its parts were written. An alias shares the parts of its anchor.
 *
 * @param position that of the key, for a field
 * @param weight the number of values with every alias expanded, where long text counts as several
 * @param height the depth of nesting with every alias expanded
 */
record Node(JsonNode value, Position position, Map<String, Node> fields, List<Node> items, long weight, int height) {
    private static final int CHARACTERS_PER_VALUE = 256;

    static Node scalar(JsonNode value, Position position, String text) {
        return new Node(value, position, Map.of(), List.of(), weightOf(text), 0);
    }

    static long weightOf(String text) {
        return 1L + text.length() / CHARACTERS_PER_VALUE;
    }

    Node at(Position other) {
        return new Node(value, other, fields, items, weight, height);
    }
}
