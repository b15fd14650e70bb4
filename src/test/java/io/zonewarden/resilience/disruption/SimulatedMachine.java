package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.json.Json;
import java.time.Instant;

/** A Machine as the API server would store it, with the projection that the product makes of it. */
final class SimulatedMachine {
    final ObjectNode object;
    private Machine projection;

    SimulatedMachine(ObjectNode object) {
        this.object = object;
    }

    Machine view() {
        if (projection == null) {
            projection = Machine.of(object);
        }
        return projection;
    }

    String name() {
        return view().key().name();
    }

    String zone() {
        return view().domain();
    }

    boolean deleting() {
        return view().deleting();
    }

    boolean hasNode() {
        return view().health().hasNode();
    }

    boolean ready() {
        return !deleting() && status("NodeReady").equals("True");
    }

    boolean isIn(String set) {
        return view().owner()
                .filter(owner ->
                        owner.kind().equals("MachineSet") && owner.name().equals(set))
                .isPresent();
    }

    boolean has(String annotation) {
        return view().annotations().containsKey(annotation);
    }

    String status(String condition) {
        return Json.text(find(condition), "status");
    }

    void set(String condition, String status, String reason, Instant now) {
        if (!status(condition).equals(status)
                || !Json.text(find(condition), "reason").equals(reason)) {
            ObjectNode stored = find(condition) instanceof ObjectNode found
                    ? found
                    : object.withArray("/status/conditions").addObject();
            if (!status(condition).equals(status)) {
                stored.put("lastTransitionTime", now.toString());
            }
            stored.put("type", condition).put("status", status).put("reason", reason);
            projection = null;
        }
    }

    void delete(Instant now) {
        if (!deleting()) {
            edit("/metadata").put("deletionTimestamp", now.toString());
        }
    }

    ObjectNode edit(String pointer) {
        projection = null;
        return object.withObject(pointer);
    }

    void mergePatch(JsonNode patch) {
        merge(edit(""), patch);
    }

    private JsonNode find(String condition) {
        for (JsonNode stored : object.path("status").path("conditions")) {
            if (Json.text(stored, "type").equals(condition)) {
                return stored;
            }
        }
        return object.path("none");
    }

    private static void merge(ObjectNode target, JsonNode patch) {
        patch.properties().forEach(field -> {
            if (field.getValue().isNull()) {
                target.remove(field.getKey());
            } else if (field.getValue().isObject()) {
                merge(target.withObjectProperty(field.getKey()), field.getValue());
            } else {
                target.set(field.getKey(), field.getValue());
            }
        });
    }
}
