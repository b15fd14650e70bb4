package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.node.BooleanNode;
import org.jspecify.annotations.Nullable;

/** Unless a container says otherwise, a setuid program in it can gain privileges. */
final class PrivilegeEscalation {
    private static final String FIELD = "allowPrivilegeEscalation";

    private PrivilegeEscalation() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        for (Container container : pod.containers()) {
            if (!BooleanNode.FALSE.equals(container.securityContext().path(FIELD))) {
                found.add(container, "", "false", "securityContext", FIELD);
            }
        }
        if (found.isEmpty()) {
            return null;
        }
        return found.violation(
                FIELD + " != false", found.containers() + " must set securityContext." + FIELD + "=false");
    }
}
