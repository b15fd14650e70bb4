package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A container may add only the capabilities that runtimes grant anyway, less NET_RAW. */
final class CapabilitiesBaseline {
    private static final Set<String> ALLOWED = Set.of(
            "AUDIT_WRITE",
            "CHOWN",
            "DAC_OVERRIDE",
            "FOWNER",
            "FSETID",
            "KILL",
            "MKNOD",
            "NET_BIND_SERVICE",
            "SETFCAP",
            "SETGID",
            "SETPCAP",
            "SETUID",
            "SYS_CHROOT");

    private CapabilitiesBaseline() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        findAdded(pod, ALLOWED, found);
        return found.isEmpty() ? null : found.violation("non-default capabilities", describeAdded(found));
    }

    static void findAdded(PodTemplate pod, Set<String> allowed, Offences found) {
        for (Container container : pod.containers()) {
            JsonNode added = container.securityContext().path("capabilities").path("add");
            for (int i = 0; i < added.size(); i++) {
                String capability = Json.text(added.path(i));
                if (!allowed.contains(capability)) {
                    found.add(
                            container,
                            capability,
                            Fix.REMOVE,
                            "securityContext",
                            "capabilities",
                            "add",
                            Integer.toString(i));
                }
            }
        }
    }

    static String describeAdded(Offences found) {
        return found.containers() + " must not include " + Wording.quoted(found.sortedValues())
                + " in securityContext.capabilities.add";
    }
}
