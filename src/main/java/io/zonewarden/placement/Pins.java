package io.zonewarden.placement;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import java.util.Optional;

/** An InfraMachine can fix its own zone. A launch on AWS fails when the Machine's domain then disagrees. */
public final class Pins {
    private Pins() {}

    /** The field of an InfraMachine's spec that pins it, if any does. */
    public static Optional<String> pinningField(String kind, JsonNode spec) {
        if (!Json.text(spec, "failureDomain").isEmpty()) {
            return Optional.of("spec.failureDomain");
        }
        JsonNode subnet = spec.path("subnet");
        boolean named = !subnet.isEmpty() || !Json.text(subnet).isEmpty();
        // A subnet on Google Cloud spans its region.
        return named && !kind.startsWith("GCP") ? Optional.of("spec.subnet") : Optional.empty();
    }
}
