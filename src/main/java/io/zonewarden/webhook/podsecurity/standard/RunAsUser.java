package io.zonewarden.webhook.podsecurity.standard;

import org.jspecify.annotations.Nullable;

/** Nothing asks to run as root. */
final class RunAsUser {
    private RunAsUser() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Scope scope : pod.scopes()) {
            if (scope.securityContext().path("runAsUser").asLong(-1) == 0) {
                found.add(scope, "0", "a UID above 0", "securityContext", "runAsUser");
            }
        }
        return found.isEmpty() ? null : found.violation("runAsUser=0", found.setters() + " must not set runAsUser=0");
    }
}
