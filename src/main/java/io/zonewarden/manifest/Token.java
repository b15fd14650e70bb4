package io.zonewarden.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;

/**
 * What the YAML and the JSON parser have in common. Keys come as scalars.
 *
 * @param anchor the name that the token defines or, for an alias, refers to; "" if none
 * @param text a scalar as it was written
 */
record Token(Type type, Position position, String anchor, String text, JsonNode value) {
    enum Type {
        MAPPING,
        SEQUENCE,
        /** Closes a mapping, a sequence or the whole input. */
        END,
        SCALAR,
        MERGE_KEY,
        ALIAS
    }

    static Token of(Type type, Position position, String anchor) {
        return new Token(type, position, anchor, "", MissingNode.getInstance());
    }
}
