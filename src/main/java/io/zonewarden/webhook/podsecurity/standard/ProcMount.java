package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import org.jspecify.annotations.Nullable;

/** The runtime masks the parts of /proc that expose the node. Both levels' checks share this rule. */
final class ProcMount {
    private ProcMount() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Container container : pod.containers()) {
            JsonNode type = container.securityContext().path("procMount");
            if (Json.isSet(type) && !Json.text(type).equals("Default")) {
                found.add(container, Json.text(type), "Default", "securityContext", "procMount");
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        return found.violation(
                "procMount",
                found.containers() + " must not set securityContext.procMount to "
                        + Wording.quoted(found.sortedValues()));
    }
}
