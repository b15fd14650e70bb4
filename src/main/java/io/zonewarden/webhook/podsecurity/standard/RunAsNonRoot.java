package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import org.jspecify.annotations.Nullable;

/** The kubelet is told to refuse a container whose image would run as root. */
final class RunAsNonRoot {
    private static final String FIELD = "runAsNonRoot";
    private static final String REASON = "runAsNonRoot != true";

    private RunAsNonRoot() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences declined) {
        Offences unset = declined.another();
        boolean inherited = pod.securityContext().hasNonNull(FIELD);
        for (Scope scope : pod.scopes()) {
            JsonNode value = scope.securityContext().path(FIELD);
            if (Json.isSet(value) && !value.booleanValue()) {
                declined.add(scope, "false", "true", "securityContext", FIELD);
            } else if (!Json.isSet(value) && !inherited && scope instanceof Container) {
                unset.add(scope, "", "true", "securityContext", FIELD);
            }
        }
        if (!declined.isEmpty()) {
            return declined.violation(
                    REASON, declined.setters() + " must not set securityContext.runAsNonRoot=false", unset);
        }
        return unset.isEmpty()
                ? null
                : unset.violation(
                        REASON, "pod or " + unset.containers() + " must set securityContext.runAsNonRoot=true");
    }
}
