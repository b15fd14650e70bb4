package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;

/**
 * Earlier releases made a Cluster the owner of its policy and its ZonalPools. Argo CD prunes nothing that has an owner,
 * so those references are taken off. One that somebody else wrote stays.
 */
public final class ClusterOwnership {
    private ClusterOwnership() {}

    public static boolean isOn(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return metadata.path("ownerReferences").valueStream().anyMatch(ClusterOwnership::isCluster)
                && metadata.path("managedFields")
                        .valueStream()
                        .anyMatch(entry -> Json.text(entry, "manager").equals("zonewarden")
                                && entry.at("/fieldsV1/f:metadata").has("f:ownerReferences"));
    }

    /** A copy of the object without that reference. */
    public static ObjectNode removedFrom(JsonNode object) {
        ObjectNode copy = object.deepCopy();
        if (isOn(object)) {
            copy.withArray("/metadata/ownerReferences").removeIf(ClusterOwnership::isCluster);
        }
        return copy;
    }

    private static boolean isCluster(JsonNode owner) {
        return Json.text(owner, "kind").equals("Cluster")
                && Json.text(owner, "apiVersion").startsWith(ApiVersion.GROUP + "/")
                && !owner.path("controller").booleanValue();
    }
}
