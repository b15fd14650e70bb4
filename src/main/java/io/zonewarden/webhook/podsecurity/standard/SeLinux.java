package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A pod may choose among SELinux's container types, and may not choose a user or a role. */
final class SeLinux {
    private static final String FIELD = "seLinuxOptions";
    private static final List<String> RESERVED = List.of("user", "role");
    /** Each with the minor version that allowed it. */
    private static final Map<String, Integer> TYPES =
            Map.of("", 0, "container_t", 0, "container_init_t", 0, "container_kvm_t", 0, "container_engine_t", 31);

    private SeLinux() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        Set<String> types = new TreeSet<>();
        for (Scope scope : pod.scopes()) {
            JsonNode options = scope.securityContext().path(FIELD);
            String type = Json.text(options, "type");
            Integer since = TYPES.get(type);
            if (since == null || !version.atLeast(since)) {
                types.add(type);
                found.add(scope, "type", "container_t", "securityContext", FIELD, "type");
            }
            for (String field : RESERVED) {
                if (!Json.text(options, field).isEmpty()) {
                    found.add(scope, field, Fix.REMOVE, "securityContext", FIELD, field);
                }
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        String what = Wording.join(
                "; ",
                types.isEmpty() ? "" : Wording.named("type", List.copyOf(types)),
                found.values().contains("user") ? "user may not be set" : "",
                found.values().contains("role") ? "role may not be set" : "");
        return found.violation(FIELD, found.setters() + " set forbidden securityContext.seLinuxOptions: " + what);
    }
}
