package io.zonewarden.webhook.podsecurity.standard;

import org.jspecify.annotations.Nullable;

/** Every container has a seccomp profile, its own or the pod's. */
final class SeccompRestricted {
    private static final String FIELD = SeccompBaseline.FIELD;

    private SeccompRestricted() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences unconfined) {
        Profiles.findUnconfined(pod, FIELD, unconfined);
        Offences unset = unconfined.another();
        for (Container container : pod.containers()) {
            if (!container.securityContext().hasNonNull(FIELD)
                    && !pod.securityContext().hasNonNull(FIELD)) {
                unset.add(container, "", "RuntimeDefault", "securityContext", FIELD, "type");
            }
        }
        if (!unconfined.isEmpty()) {
            return unconfined.violation(FIELD, SeccompBaseline.describeUnconfined(unconfined), unset);
        }
        if (unset.isEmpty()) {
            return null;
        }
        return unset.violation(
                FIELD,
                "pod or " + unset.containers()
                        + " must set securityContext.seccompProfile.type to \"RuntimeDefault\" or \"Localhost\"");
    }
}
