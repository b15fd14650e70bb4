package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;

/** AppArmor's and seccomp's profile fields, which have the same shape. */
final class Profiles {
    private Profiles() {}

    static void findUnconfined(PodTemplate pod, String field, Offences found) {
        for (Scope scope : pod.scopes()) {
            JsonNode profile = scope.securityContext().path(field);
            String type = Json.text(profile, "type");
            if (Json.isSet(profile) && !type.equals("RuntimeDefault") && !type.equals("Localhost")) {
                found.add(scope, type, "RuntimeDefault", "securityContext", field, "type");
            }
        }
    }
}
