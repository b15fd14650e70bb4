package io.zonewarden.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.server.ParsedReviews;
import java.util.Locale;
import java.util.UUID;

/** Builds AdmissionReviews as an API server would send them. */
public final class Reviews {
    private final ObjectNode envelope =
            Json.object().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
    private final ObjectNode request = envelope.putObject("request");

    private Reviews(String operation, JsonNode object) {
        String apiVersion = Json.text(object, "apiVersion");
        String group = apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
        String version = apiVersion.substring(apiVersion.indexOf('/') + 1);
        String kind = Json.text(object, "kind");
        request.put("uid", UUID.randomUUID().toString())
                .put("operation", operation)
                .put("namespace", Key.of(object).namespace())
                .put("name", Key.of(object).name())
                .set("object", object);
        request.putObject("kind").put("group", group).put("version", version).put("kind", kind);
        request.putObject("resource")
                .put("group", group)
                .put("version", version)
                .put("resource", kind.toLowerCase(Locale.ROOT) + "s");
        by("tester");
    }

    public static Reviews create(JsonNode object) {
        return new Reviews("CREATE", object);
    }

    public static Reviews update(JsonNode before, JsonNode after) {
        Reviews review = new Reviews("UPDATE", after);
        review.request.set("oldObject", before);
        return review;
    }

    public Reviews by(String username) {
        request.putObject("userInfo").put("username", username);
        return this;
    }

    public Reviews subResource(String name) {
        request.put("subResource", name);
        return this;
    }

    public Reviews dryRun() {
        request.put("dryRun", true);
        return this;
    }

    public ObjectNode json() {
        return envelope;
    }

    public Review review() {
        return ParsedReviews.of(envelope);
    }
}
