package io.zonewarden.webhook.server;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.webhook.Review;
import java.time.Duration;
import java.util.Set;

/** The server's own reader, for the tests of rules in other packages. */
public final class ParsedReviews {
    private ParsedReviews() {}

    public static Review of(JsonNode envelope) {
        ReviewReader.Result read = ReviewReader.readLarge(Json.bytes(envelope), Duration.ofSeconds(10), Set.of());
        if (read.oversized()) {
            throw ReviewReader.pastALimit();
        }
        return read.review();
    }
}
