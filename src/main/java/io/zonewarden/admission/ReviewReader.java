package io.zonewarden.admission;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import java.io.IOException;
import java.time.Duration;

/** Turns a request's body into a {@link Review}. */
public final class ReviewReader {
    static final String API_VERSION = "admission.k8s.io/v1";
    static final int MAX_DEPTH = 200;
    /** Bounds the memory of one review's tree, which a body of tiny values would make 25 times its size. */
    static final int MAX_TOKENS = 1_000_000;

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory PARSERS = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxTokenCount(MAX_TOKENS)
                    .build())
            .build();

    private ReviewReader() {}

    public static Review read(byte[] body, Duration timeout) throws BadReviewException {
        JsonNode envelope = parse(body);
        if (!Json.text(envelope, "kind").equals("AdmissionReview")) {
            throw new BadReviewException("kind must be AdmissionReview");
        }
        if (!Json.text(envelope, "apiVersion").equals(API_VERSION)) {
            throw new BadReviewException(
                    "apiVersion must be " + API_VERSION + "; register with admissionReviewVersions: [v1]");
        }
        JsonNode request = envelope.path("request");
        if (Json.text(request, "uid").isEmpty()) {
            throw new BadReviewException("request.uid is missing; send the request's UID as a string");
        }
        Review.Operation operation = operation(Json.text(request, "operation"));
        boolean writes = operation == Review.Operation.CREATE || operation == Review.Operation.UPDATE;
        if (writes && !request.path("object").isObject()) {
            throw new BadReviewException("request.object must be an object on " + operation);
        }
        return new Review(
                Json.text(request, "uid"),
                operation,
                Json.text(request.path("resource"), "group"),
                Json.text(request.path("resource"), "resource"),
                Json.text(request, "subResource"),
                Json.text(request.path("kind"), "kind"),
                Json.text(request, "namespace"),
                Json.text(request, "name"),
                request.path("userInfo"),
                request.path("dryRun").booleanValue(),
                objectOrMissing(request.path("object")),
                objectOrMissing(request.path("oldObject")),
                timeout);
    }

    private static JsonNode objectOrMissing(JsonNode node) {
        return node.isObject() ? node : MissingNode.getInstance();
    }

    private static Review.Operation operation(String name) throws BadReviewException {
        try {
            return Review.Operation.valueOf(name);
        } catch (IllegalArgumentException unknown) {
            throw new BadReviewException("request.operation must be CREATE, UPDATE, DELETE or CONNECT");
        }
    }

    private static JsonNode parse(byte[] body) throws BadReviewException {
        try (JsonParser parser = PARSERS.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new BadReviewException("the body must be a JSON object, an AdmissionReview");
            }
            JsonNode envelope = object(parser, false);
            if (parser.nextToken() != null) {
                throw new BadReviewException("the body must hold one AdmissionReview and nothing after it");
            }
            return envelope;
        } catch (StreamConstraintsException e) {
            throw new BadReviewException("the body is past a limit: nesting of " + MAX_DEPTH + " levels, " + MAX_TOKENS
                    + " JSON tokens, keys of 50000 characters or numbers of 1000");
        } catch (IOException e) {
            // The parser's own message quotes the body, which may hold secrets.
            JsonLocation at = e instanceof JsonProcessingException syntax ? syntax.getLocation() : null;
            throw new BadReviewException("the body is not valid JSON"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()));
        }
    }

    private static ObjectNode object(JsonParser parser, boolean isMetadata) throws IOException {
        ObjectNode object = NODES.objectNode();
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            parser.nextToken();
            if (isMetadata && field.equals("managedFields")) {
                parser.skipChildren();
            } else {
                object.set(field, value(parser, field.equals("metadata")));
            }
        }
        return object;
    }

    private static JsonNode value(JsonParser parser, boolean isMetadata) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(parser, isMetadata);
            case START_ARRAY -> array(parser);
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser);
            default -> NODES.nullNode();
        };
    }

    private static ArrayNode array(JsonParser parser) throws IOException {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(value(parser, false));
        }
        return array;
    }

    private static JsonNode number(JsonParser parser) throws IOException {
        return switch (parser.getNumberType()) {
            case INT -> NODES.numberNode(parser.getIntValue());
            case LONG -> NODES.numberNode(parser.getLongValue());
            default -> NODES.numberNode(parser.getDoubleValue());
        };
    }
}
