package io.zonewarden.webhook.podsecurity.standard;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import org.jspecify.annotations.Nullable;

/** A hostPath volume hands the pod the node's files. */
final class HostPathVolumes {
    private HostPathVolumes() {}

    static @Nullable Violation inspect(PodTemplate pod, StandardVersion version, Offences found) {
        JsonNode volumes = pod.spec().path("volumes");
        for (int i = 0; i < volumes.size(); i++) {
            if (volumes.path(i).hasNonNull("hostPath")) {
                found.add(
                        pod,
                        Json.text(volumes.path(i), "name"),
                        Fix.REMOVE,
                        "volumes",
                        Integer.toString(i),
                        "hostPath");
            }
        }
        return found.isEmpty() ? null : found.violation("hostPath volumes", Wording.named("volume", found.values()));
    }
}
