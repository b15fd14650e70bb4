package io.zonewarden.simulation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;

/** An object in a {@link FakeApiServer}. */
public class StoredObject {
    public final ObjectNode json;
    final String plural;
    private final FakeApiServer server;

    StoredObject(FakeApiServer server, String plural, ObjectNode json) {
        this.server = server;
        this.plural = plural;
        this.json = json;
    }

    public Key key() {
        return Key.of(json);
    }

    public String name() {
        return Json.text(json.path("metadata"), "name");
    }

    public String uid() {
        return Json.text(json.path("metadata"), "uid");
    }

    public boolean deleting() {
        return json.path("metadata").has("deletionTimestamp");
    }

    public int replicas() {
        return json.path("spec").path("replicas").asInt();
    }

    public long generation() {
        return json.path("metadata").path("generation").asLong();
    }

    /** The part at this pointer, for the caller to change at once. That counts as a write. */
    public ObjectNode edit(String pointer) {
        if (pointer.startsWith("/spec")) {
            json.withObjectProperty("metadata").put("generation", generation() + 1);
        }
        server.changed(this);
        return json.withObject(pointer);
    }

    /** Writes it only if it differs. */
    public void setStatus(ObjectNode status) {
        if (!status.equals(json.path("status"))) {
            edit("").set("status", status);
        }
    }

    boolean isControlledBy(StoredObject owner) {
        return Owner.of(json.path("metadata"))
                .filter(controller -> controller.uid().equals(owner.uid()))
                .isPresent();
    }

    void forgetProjection() {}
}
