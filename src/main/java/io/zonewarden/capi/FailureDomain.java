package io.zonewarden.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One entry of {@code status.failureDomains}. */
public record FailureDomain(String name, boolean controlPlane, Map<String, String> attributes) {

    /** Reads a map by name, a list keyed by {@code name}, or a list keyed by {@code id}. Sorted by name. */
    public static List<FailureDomain> listOf(JsonNode failureDomains) {
        Map<String, FailureDomain> byName = new TreeMap<>();
        if (failureDomains.isObject()) {
            failureDomains.properties().forEach(entry -> put(byName, entry.getKey(), entry.getValue()));
        } else if (failureDomains.isArray()) {
            failureDomains.forEach(entry -> put(byName, Json.text(entry, entry.has("name") ? "name" : "id"), entry));
        } else if (Json.isSet(failureDomains)) {
            throw new IllegalArgumentException("status.failureDomains must be a map or a list");
        }
        return List.copyOf(byName.values());
    }

    private static void put(Map<String, FailureDomain> byName, String name, JsonNode entry) {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("every entry of status.failureDomains needs a name");
        }
        byName.put(
                name,
                new FailureDomain(
                        name, entry.path("controlPlane").booleanValue(), Json.stringMap(entry.path("attributes"))));
    }
}
