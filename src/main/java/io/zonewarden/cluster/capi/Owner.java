package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.util.Optional;

/** An object's controlling owner. */
public record Owner(String kind, String name, String uid) {
    public static Optional<Owner> of(JsonNode metadata) {
        for (JsonNode owner : metadata.path("ownerReferences")) {
            if (owner.path("controller").booleanValue()) {
                return Optional.of(new Owner(
                        Json.sharedText(owner, "kind"), Json.sharedText(owner, "name"), Json.sharedText(owner, "uid")));
            }
        }
        return Optional.empty();
    }

    /**
     * Makes this object of Cluster API the controller among an object's ownerReferences, in place of any other. It leaves
     * blockOwnerDeletion to the MachineSet, since setting that takes a permission on the owner.
     */
    public void takeControl(ArrayNode references, ApiVersion version) {
        references.removeIf(owner -> owner.path("controller").booleanValue()
                || Json.text(owner, "uid").equals(uid));
        addTo(references, version).put("controller", true);
    }

    /** Whether this reference names a MachineSet that is not the controller. */
    public static boolean isSecond(JsonNode reference) {
        return Json.text(reference, "kind").equals("MachineSet")
                && !reference.path("controller").booleanValue();
    }

    public ObjectNode addTo(ArrayNode references, ApiVersion version) {
        return references
                .addObject()
                .put("apiVersion", version.apiVersion())
                .put("kind", kind)
                .put("name", name)
                .put("uid", uid);
    }
}
