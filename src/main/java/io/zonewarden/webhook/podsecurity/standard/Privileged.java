package io.zonewarden.webhook.podsecurity.standard;

import org.jspecify.annotations.Nullable;

/** A privileged container is not contained. */
final class Privileged {
    private Privileged() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Container container : pod.containers()) {
            if (container.securityContext().path("privileged").booleanValue()) {
                found.add(container, "true", "false", "securityContext", "privileged");
            }
        }
        return found.isEmpty()
                ? null
                : found.violation("privileged", found.containers() + " must not set securityContext.privileged=true");
    }
}
