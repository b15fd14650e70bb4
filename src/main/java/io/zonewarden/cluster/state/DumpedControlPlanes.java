package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Joins a dump's control plane objects, of any provider, to the Clusters that refer to them. */
final class DumpedControlPlanes {
    private record Name(String kind, Key key) {}

    private final Map<Name, JsonNode> objects = new HashMap<>();

    static boolean isControlPlane(JsonNode object) {
        return Json.text(object, "kind").endsWith("ControlPlane");
    }

    void add(JsonNode object) {
        String kind = Json.text(object, "kind");
        if (isControlPlane(object) || kind.equals("Cluster")) {
            objects.put(new Name(kind, Key.of(object)), object);
        }
    }

    Optional<ControlPlaneVersions> of(Key key) {
        return Optional.ofNullable(objects.get(new Name("Cluster", key)))
                .flatMap(cluster -> Reference.controlPlaneOf(cluster)
                        .map(reference -> objects.get(new Name(reference.kind(), reference.key())))
                        .map(controlPlane -> ControlPlaneVersions.of(cluster, controlPlane)));
    }
}
