package io.zonewarden.webhook.podsecurity.standard;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A container drops every capability, and may take back only the one for ports below 1024. */
final class CapabilitiesRestricted {
    private static final Set<String> ALLOWED = Set.of("NET_BIND_SERVICE");

    private CapabilitiesRestricted() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences kept) {
        for (Container container : pod.containers()) {
            if (!container.dropsAll()) {
                kept.add(container, "", "[ALL]", "securityContext", "capabilities", "drop");
            }
        }
        Offences added = kept.another();
        CapabilitiesBaseline.findAdded(pod, ALLOWED, added);
        if (kept.isEmpty() && added.isEmpty()) {
            return null;
        }
        String detail = Wording.join(
                "; ",
                kept.isEmpty() ? "" : kept.containers() + " must set securityContext.capabilities.drop=[\"ALL\"]",
                added.isEmpty() ? "" : CapabilitiesBaseline.describeAdded(added));
        return kept.violation("unrestricted capabilities", detail, added);
    }
}
