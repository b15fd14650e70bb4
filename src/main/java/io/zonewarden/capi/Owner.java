package io.zonewarden.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import java.util.Optional;

/** An object's controlling owner. */
public record Owner(String kind, String name, String uid) {
    public static Optional<Owner> of(JsonNode metadata) {
        for (JsonNode owner : metadata.path("ownerReferences")) {
            if (owner.path("controller").booleanValue()) {
                return Optional.of(new Owner(
                        Json.sharedText(owner, "kind"), Json.sharedText(owner, "name"), Json.sharedText(owner, "uid")));
            }
        }
        return Optional.empty();
    }
}
