package io.zonewarden.webhook.podsecurity;

import io.zonewarden.webhook.podsecurity.standard.Container;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;

/** The largest pod that the webhooks check. Patches and messages grow with these counts, to many times the pod's size. */
final class PodLimits {
    static final int MAX_CONTAINERS = 1_000;
    static final int MAX_ENTRIES = 20_000;

    static final String EXCEEDED = "the pod is too large for zonewarden to check; keep it to " + MAX_CONTAINERS
            + " containers, " + MAX_ENTRIES + " ports, added capabilities, volumes, sysctls and annotations together,"
            + " and a million JSON tokens";

    private PodLimits() {}

    static boolean exceededBy(PodTemplate pod) {
        int entries = pod.annotations().size()
                + pod.spec().path("volumes").size()
                + pod.securityContext().path("sysctls").size();
        for (Container container : pod.containers()) {
            entries += container.json().path("ports").size()
                    + container
                            .securityContext()
                            .path("capabilities")
                            .path("add")
                            .size();
        }
        return pod.containers().size() > MAX_CONTAINERS || entries > MAX_ENTRIES;
    }
}
