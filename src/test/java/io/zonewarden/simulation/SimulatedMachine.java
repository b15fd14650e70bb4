package io.zonewarden.simulation;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Optional;

/** A stored Machine, with the projection that the product makes of it. */
public final class SimulatedMachine extends StoredObject {
    /** Its Node is down whatever its zone does. */
    public boolean terminated;

    public boolean deletionHangs;

    /** Its cloud has deleted its Node, for good. */
    public boolean nodeDeleted;

    /** Where its provider put it, if it has no domain. */
    String defaultZone = "";

    /** In truth, whatever Cluster API can see. */
    Optional<Instant> downSince = Optional.empty();

    Instant lastDown = Instant.EPOCH;

    private Machine projection;

    SimulatedMachine(FakeApiServer server, ObjectNode json) {
        super(server, "machines", json);
    }

    public Machine view() {
        if (projection == null) {
            projection = Machine.of(json);
        }
        return projection;
    }

    public String zone() {
        return view().domain().isEmpty() ? defaultZone : view().domain();
    }

    public boolean hasNode() {
        return view().health().hasNode();
    }

    public boolean ready() {
        return !deleting() && status("NodeReady").equals("True");
    }

    public boolean has(String annotation) {
        return view().annotations().containsKey(annotation);
    }

    public void annotate(String name, String value) {
        edit("/metadata/annotations").put(name, value);
    }

    public void set(String condition, String status, String reason, Instant now) {
        JsonNode before = find(condition);
        if (!status(condition).equals(status) || !Json.text(before, "reason").equals(reason)) {
            ObjectNode all = edit("/status");
            ObjectNode stored = before instanceof ObjectNode found
                    ? found
                    : all.withArrayProperty("conditions").addObject();
            if (!Json.text(stored, "status").equals(status)) {
                stored.put("lastTransitionTime", now.toString());
            }
            stored.put("type", condition).put("status", status).put("reason", reason);
        }
    }

    /** Its controller has seen its latest spec. */
    void observe() {
        if (json.at("/status/observedGeneration").asLong() != generation()) {
            edit("/status").put("observedGeneration", generation());
        }
    }

    String status(String condition) {
        return Json.text(find(condition), "status");
    }

    @Override
    boolean isControlledBy(StoredObject owner) {
        return view().owner()
                .filter(controller -> controller.uid().equals(owner.uid()))
                .isPresent();
    }

    @Override
    void forgetProjection() {
        projection = null;
    }

    private JsonNode find(String condition) {
        for (JsonNode stored : json.path("status").path("conditions")) {
            if (Json.text(stored, "type").equals(condition)) {
                return stored;
            }
        }
        return MissingNode.getInstance();
    }

    @Override
    public String toString() {
        return "%n%s in %s: %s, %s, %s"
                .formatted(
                        name(),
                        zone(),
                        deleting() ? "deleting" : view().membership(),
                        view().node(),
                        view().annotations());
    }
}
