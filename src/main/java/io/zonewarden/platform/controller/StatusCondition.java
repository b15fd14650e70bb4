package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A condition in the status of one of our own kinds. */
public record StatusCondition(String type, boolean holds, String reason, String message) {
    private static final int MAX_MESSAGE = 2_000;

    /** The entry to store on the object. It keeps the object's transition time unless the status changes. */
    public ObjectNode on(JsonNode object, Instant now) {
        String status = holds ? "True" : "False";
        String since = object.at("/status/conditions")
                .valueStream()
                .filter(old -> Json.text(old, "type").equals(type)
                        && Json.text(old, "status").equals(status))
                .map(old -> Json.text(old, "lastTransitionTime"))
                .findFirst()
                .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
        return Json.object()
                .put("type", type)
                .put("status", status)
                .put("reason", reason)
                .put("message", Text.truncate(Text.printable(message), MAX_MESSAGE))
                .put("lastTransitionTime", since)
                .put("observedGeneration", object.at("/metadata/generation").asLong());
    }
}
