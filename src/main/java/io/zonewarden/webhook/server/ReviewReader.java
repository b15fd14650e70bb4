package io.zonewarden.webhook.server;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Webhook;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Turns a request's body into a {@link Review}, or refuses it with a 400. */
final class ReviewReader {
    static final String API_VERSION = "admission.k8s.io/v1";

    /** Bounds the memory of one review's tree. */
    static final int MAX_TOKENS = 1_000_000;

    /** Real objects have some ten bytes for each token. A denser body makes a large tree, however short it is. */
    private static final int SMALL_BYTES_PER_TOKEN = 6;

    /** A factory remembers the keys that it has read, so the shared one takes only short keys. */
    private static final JsonFactory SMALL_PARSERS = JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNameLength(512).build())
            .build();

    /** Takes whatever the API server does in the fields that are skipped. */
    private static final StreamReadConstraints LENIENT =
            Json.MAPPER.getFactory().streamReadConstraints();

    /** @param oversized whether an object was past a limit, and was left empty */
    record Result(Review review, boolean oversized) {}

    private ReviewReader() {}

    /** Empty if the review takes more time or memory than an event loop should give it. */
    static Optional<Review> readIfSmall(byte[] body, Duration timeout, Webhook webhook) {
        if (body.length > InFlightLimiter.SMALL_BYTES) {
            return Optional.empty();
        }
        int maxTokens = Math.max(InFlightLimiter.MIN_CHARGE_BYTES, body.length) / SMALL_BYTES_PER_TOKEN;
        try {
            Result read = parse(SMALL_PARSERS, body, timeout, webhook.unreadFields(), maxTokens);
            return read.oversized() ? Optional.empty() : Optional.of(read.review());
        } catch (StreamConstraintsException notSmall) {
            return Optional.empty();
        }
    }

    static Result readLarge(byte[] body, Duration timeout, Set<String> unreadFields) {
        JsonFactory parsers = JsonFactory.builder()
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                .streamReadConstraints(LENIENT)
                .build();
        try {
            return parse(parsers, body, timeout, unreadFields, MAX_TOKENS);
        } catch (StreamConstraintsException e) {
            throw pastALimit();
        }
    }

    static RefusedException pastALimit() {
        return malformed("the body is past a limit: nesting of " + TreeReader.MAX_DEPTH + " levels, " + MAX_TOKENS
                + " JSON tokens, or numbers of 1000 characters");
    }

    private static RefusedException malformed(String reason) {
        return new RefusedException(400, reason);
    }

    private static Review review(JsonNode envelope, Duration timeout) {
        if (!Json.text(envelope, "kind").equals("AdmissionReview")) {
            throw malformed("kind must be AdmissionReview");
        }
        if (!Json.text(envelope, "apiVersion").equals(API_VERSION)) {
            throw malformed("apiVersion must be " + API_VERSION + "; register with admissionReviewVersions: [v1]");
        }
        JsonNode request = envelope.path("request");
        if (Json.text(request, "uid").isEmpty()) {
            throw malformed("request.uid is missing; send the request's UID as a string");
        }
        Review.Operation operation = operation(Json.text(request, "operation"));
        boolean writes = operation == Review.Operation.CREATE || operation == Review.Operation.UPDATE;
        if (writes && !request.path("object").isObject()) {
            throw malformed("request.object must be an object on " + operation);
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

    private static Review.Operation operation(String name) {
        try {
            return Review.Operation.valueOf(name);
        } catch (IllegalArgumentException unknown) {
            throw malformed("request.operation must be CREATE, UPDATE, DELETE or CONNECT");
        }
    }

    private static Result parse(
            JsonFactory parsers, byte[] body, Duration timeout, Set<String> unreadFields, int maxTokens)
            throws StreamConstraintsException {
        try (JsonParser parser = parsers.createParser(body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw malformed("the body must be a JSON object, an AdmissionReview");
            }
            TreeReader reader = new TreeReader(parser, unreadFields, maxTokens);
            JsonNode envelope = reader.read();
            if (parser.nextToken() != null) {
                throw malformed("the body must hold one AdmissionReview and nothing after it");
            }
            return new Result(review(envelope, timeout), reader.oversized());
        } catch (StreamConstraintsException e) {
            throw e;
        } catch (IOException e) {
            // The parser's own message quotes the body, which may hold secrets.
            JsonLocation at = e instanceof JsonProcessingException syntax ? syntax.getLocation() : null;
            throw malformed("the body is not valid JSON"
                    + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()));
        }
    }
}
