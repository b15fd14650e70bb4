package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Durations;
import java.time.Duration;

/** How long a Machine's deletion waits for its pods and for their volumes, in seconds. 0 is for ever. */
public record DrainTimeouts(long pods, long volumes) {
    private static final DrainTimeouts NONE = new DrainTimeouts(0, 0);
    private static final String PODS = "nodeDrainTimeout";
    private static final String VOLUMES = "nodeVolumeDetachTimeout";

    static DrainTimeouts of(JsonNode spec) {
        DrainTimeouts found = new DrainTimeouts(seconds(spec, PODS), seconds(spec, VOLUMES));
        return found.equals(NONE) ? NONE : found;
    }

    /** The merge patch that gives them to a Machine. */
    public ObjectNode patch(ApiVersion version) {
        ObjectNode patch = Json.object();
        if (version == ApiVersion.V1BETA1) {
            patch.putObject("spec").put(PODS, pods + "s").put(VOLUMES, volumes + "s");
        } else {
            patch.withObject("/spec/deletion").put(PODS + "Seconds", pods).put(VOLUMES + "Seconds", volumes);
        }
        return patch;
    }

    private static long seconds(JsonNode spec, String field) {
        return spec.has(field)
                ? Durations.parse(Json.text(spec, field))
                        .map(Duration::toSeconds)
                        .orElse(0L)
                : spec.path("deletion").path(field + "Seconds").asLong();
    }
}
