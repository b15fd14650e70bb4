package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.Optional;

/** One status condition. Its status is True, False or Unknown. */
public record Condition(String type, String status, String reason, String message, Instant since) {
    private static final int MAX_KEPT_MESSAGE = 4_096;

    /** Looks where both versions keep conditions; each holds the other's style under a key of its own. */
    public static Optional<Condition> find(JsonNode object, String type) {
        JsonNode status = object.path("status");
        return find(type, status.path("conditions"))
                .or(() -> find(type, status.path("v1beta2").path("conditions")));
    }

    /** Among those that a v1beta2 object keeps in the style of v1beta1. */
    static Optional<Condition> findDeprecated(JsonNode object, String type) {
        return find(type, object.at("/status/deprecated/v1beta1/conditions"));
    }

    private static Optional<Condition> find(String type, JsonNode conditions) {
        for (JsonNode condition : conditions) {
            if (Json.text(condition, "type").equals(type)) {
                return Optional.of(new Condition(
                        type,
                        Json.shortText(condition, "status"),
                        Json.shortText(condition, "reason"),
                        Json.text(condition, "message"),
                        Json.instant(condition.path("lastTransitionTime")).orElse(Instant.EPOCH)));
            }
        }
        return Optional.empty();
    }

    public boolean isTrue() {
        return status.equals("True");
    }

    public boolean isFalse() {
        return status.equals("False");
    }

    /** Whether the two differ in nothing but their time. */
    public boolean saysTheSameAs(Condition other) {
        return equals(new Condition(other.type, other.status, other.reason, other.message, since));
    }

    /** For a cache, which must not hold a message of any length. */
    Condition abridged() {
        return new Condition(type, status, reason, Text.truncate(message, MAX_KEPT_MESSAGE), since);
    }

    public static boolean is(JsonNode object, String type, String status) {
        return find(object, type)
                .filter(condition -> condition.status().equals(status))
                .isPresent();
    }
}
