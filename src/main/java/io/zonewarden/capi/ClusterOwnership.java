package io.zonewarden.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.json.MergePatch;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import java.util.List;
import java.util.Optional;

/** The owner reference to a Cluster, which is how {@code clusterctl move} knows to take an object along. */
public final class ClusterOwnership {
    private ClusterOwnership() {}

    /**
     * Makes the Cluster the object's only owning Cluster, and returns the object if that changed it. A paused Cluster
     * counts: moves and restores are when the reference matters.
     */
    public static Optional<JsonNode> ensure(KubeApi api, Resource resource, JsonNode object, Cluster cached) {
        if (patch(object, cached).isEmpty()) {
            return Optional.empty();
        }
        // The garbage collector deletes an object whose owner has gone, so a cached UID is not good enough.
        return api.get(cached.version().resource("clusters").at(cached.key()))
                .flatMap(live -> patch(object, Cluster.of(live)))
                .map(patch -> api.mergePatch(resource.at(Key.of(object)), patch));
    }

    static Optional<ObjectNode> patch(JsonNode object, Cluster cluster) {
        JsonNode metadata = object.path("metadata");
        List<JsonNode> owners = metadata.path("ownerReferences").valueStream().toList();
        List<JsonNode> clusters =
                owners.stream().filter(ClusterOwnership::isCluster).toList();
        boolean current = clusters.size() == 1
                && Json.text(clusters.get(0), "uid").equals(cluster.uid())
                && Json.text(clusters.get(0), "apiVersion")
                        .equals(cluster.version().apiVersion());
        if (current || cluster.deleting() || metadata.hasNonNull("deletionTimestamp")) {
            return Optional.empty();
        }
        ObjectNode patch = Json.object();
        ArrayNode wanted = patch.withArray("/metadata/ownerReferences");
        owners.stream().filter(owner -> !isCluster(owner)).forEach(wanted::add);
        wanted.addObject()
                .put("apiVersion", cluster.version().apiVersion())
                .put("kind", "Cluster")
                .put("name", cluster.key().name())
                .put("uid", cluster.uid());
        return Optional.of(MergePatch.guarded(patch, object));
    }

    private static boolean isCluster(JsonNode owner) {
        return Json.text(owner, "kind").equals("Cluster")
                && Json.text(owner, "apiVersion").startsWith(ApiVersion.GROUP + "/");
    }
}
