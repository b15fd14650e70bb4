package io.zonewarden.webhook.server;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Set;

/** Builds the tree of one AdmissionReview, without the fields that its rule never reads. Only what is kept counts. */
final class TreeReader {
    static final int MAX_DEPTH = 200;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    /** The depth of the fields of {@code request}. */
    private static final int IN_REQUEST = 2;

    /** Unlike the parser's own limits, ours leave it able to go on. */
    private static final class PastLimitException extends StreamConstraintsException {
        private static final long serialVersionUID = 1L;

        PastLimitException() {
            super("too many tokens or levels");
        }
    }

    private final JsonParser parser;
    private final Set<String> unreadFields;
    private int tokensLeft;
    private boolean oversized;

    TreeReader(JsonParser parser, Set<String> unreadFields, int maxTokens) {
        this.parser = parser;
        this.unreadFields = unreadFields;
        this.tokensLeft = maxTokens;
    }

    /** Reads the value at the parser's current token. */
    JsonNode read() throws IOException {
        return value(0, false);
    }

    /** Whether the request's {@code object} or {@code oldObject} was past a limit, and was left empty. */
    boolean oversized() {
        return oversized;
    }

    private JsonNode value(int depth, boolean isMetadata) throws IOException {
        if (--tokensLeft < 0 || depth > MAX_DEPTH) {
            throw new PastLimitException();
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(depth + 1, isMetadata);
            case START_ARRAY -> array(depth + 1);
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number();
            default -> NODES.nullNode();
        };
    }

    private ObjectNode object(int depth, boolean isMetadata) throws IOException {
        ObjectNode object = NODES.objectNode();
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            parser.nextToken();
            if ((isMetadata && field.equals("managedFields")) || (depth > IN_REQUEST && unreadFields.contains(field))) {
                parser.skipChildren();
            } else {
                tokensLeft--;
                boolean reviewed = depth == IN_REQUEST && (field.equals("object") || field.equals("oldObject"));
                object.set(field, reviewed ? reviewedObject() : value(depth, field.equals("metadata")));
            }
        }
        tokensLeft--;
        return object;
    }

    /** The rest of the request is still read, so that the review can be denied and need not fail open. */
    private JsonNode reviewedObject() throws IOException {
        int before = tokensLeft;
        try {
            return value(IN_REQUEST, false);
        } catch (PastLimitException e) {
            while (parser.getParsingContext().getNestingDepth() > IN_REQUEST) {
                parser.nextToken();
            }
            tokensLeft = before;
            oversized = true;
            return NODES.objectNode();
        }
    }

    private ArrayNode array(int depth) throws IOException {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(value(depth, false));
        }
        tokensLeft--;
        return array;
    }

    private JsonNode number() throws IOException {
        return switch (parser.getNumberType()) {
            case INT -> NODES.numberNode(parser.getIntValue());
            case LONG -> NODES.numberNode(parser.getLongValue());
            default -> NODES.numberNode(parser.getDoubleValue());
        };
    }
}
