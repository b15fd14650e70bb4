package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;

/** @param timeAdded kept only so that a patch, which replaces the whole list, can repeat it */
public record Taint(String key, String value, String effect, String timeAdded) {
    public static final String OUT_OF_SERVICE = "node.kubernetes.io/out-of-service";

    /** The cloud controller manager's word that the VM is off. */
    public static final String SHUT_DOWN = "node.cloudprovider.kubernetes.io/shutdown";

    static final Taint FENCE = new Taint(OUT_OF_SERVICE, "nodeshutdown", "NoExecute", "");

    static Taint of(JsonNode json) {
        return new Taint(
                Json.text(json, "key"),
                Json.text(json, "value"),
                Json.text(json, "effect"),
                Json.text(json, "timeAdded"));
    }

    boolean repels() {
        return !effect.equals("PreferNoSchedule");
    }

    /** It only mirrors the state of its Node, and goes by itself. */
    boolean isTransient() {
        return key.startsWith("node.kubernetes.io/") || key.startsWith("node.cloudprovider.kubernetes.io/");
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("key", key).put("effect", effect);
        if (!value.isEmpty()) {
            json.put("value", value);
        }
        return timeAdded.isEmpty() ? json : json.put("timeAdded", timeAdded);
    }
}
