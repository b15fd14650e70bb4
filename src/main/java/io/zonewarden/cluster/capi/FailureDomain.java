package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.controller.SizeLimit;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.MergePatch;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One entry of {@code status.failureDomains}. */
public record FailureDomain(String name, boolean controlPlane, Map<String, String> attributes) {
    public static final SizeLimit LIMIT = new SizeLimit("/status/failureDomains", 48);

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
        JsonNode controlPlane = entry.path("controlPlane");
        if (Json.isSet(controlPlane) && !controlPlane.isBoolean()) {
            throw new IllegalArgumentException(
                    "controlPlane of " + name + " in status.failureDomains must be true or false");
        }
        FailureDomain domain =
                new FailureDomain(name, controlPlane.booleanValue(), Json.stringMap(entry.path("attributes")));
        if (byName.put(name, domain) != null) {
            throw new IllegalArgumentException("status.failureDomains lists " + name + " twice");
        }
    }

    /** The merge patch of a Cluster's status subresource that makes it publish just these domains. */
    public static ObjectNode statusPatch(JsonNode cluster, List<FailureDomain> domains) {
        JsonNode before = cluster.path("status");
        ObjectNode after = before.isObject() ? before.deepCopy() : Json.object();
        after.remove("failureDomains");
        for (FailureDomain domain : domains) {
            ObjectNode entry = ApiVersion.of(cluster) == ApiVersion.V1BETA1
                    ? after.withObjectProperty("failureDomains").putObject(domain.name)
                    : after.withArrayProperty("failureDomains").addObject().put("name", domain.name);
            entry.put("controlPlane", domain.controlPlane);
            domain.attributes.forEach(
                    (key, value) -> entry.withObjectProperty("attributes").put(key, value));
        }
        // v1beta2 refuses an empty status, as it does an empty list.
        return MergePatch.guarded(
                Json.object().set("status", after.isEmpty() ? null : MergePatch.between(before, after)), cluster);
    }
}
