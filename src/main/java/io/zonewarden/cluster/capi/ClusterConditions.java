package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Writes one condition of a Cluster, and leaves those of other controllers as they are. */
public final class ClusterConditions {
    private static final String FIELD_MANAGER = "zonewarden-conditions";

    /** What a write came to. */
    public enum Change {
        NONE,
        MESSAGE,
        /** The status or the reason. */
        VERDICT
    }

    private ClusterConditions() {}

    /**
     * Compares with the live Cluster, since a cache may not show our last write yet. The condition keeps its time for
     * as long as it keeps its status.
     *
     * @param severity v1beta1's Error, Warning or Info, for a condition that is False
     */
    public static Change write(KubeApi api, Cluster cluster, Condition wanted, String severity) {
        Resource clusters = cluster.version().resource("clusters");
        JsonNode live = api.get(clusters.at(cluster.key())).orElse(Json.object());
        Optional<Condition> current = Condition.find(live, wanted.type());
        if (!Json.text(live.at("/metadata/uid")).equals(cluster.uid())
                || Cluster.isPaused(live)
                || current.filter(wanted::saysTheSameAs).isPresent()) {
            return Change.NONE;
        }
        Optional<Condition> continued = current.filter(old -> old.status().equals(wanted.status()));
        ObjectNode ours = Json.object()
                .put("type", wanted.type())
                .put("status", wanted.status())
                .put("reason", wanted.reason())
                .put("message", wanted.message())
                .put(
                        "lastTransitionTime",
                        continued
                                .orElse(wanted)
                                .since()
                                .truncatedTo(ChronoUnit.SECONDS)
                                .toString());
        Resource.Target status = clusters.at(cluster.key(), "status");
        if (cluster.version() == ApiVersion.V1BETA1) {
            api.mergePatch(status, patch(live, among(live, wanted.isFalse() ? ours.put("severity", severity) : ours)));
        } else {
            api.apply(status, FIELD_MANAGER, patch(live, Json.array().add(ours)));
        }
        return continued.filter(old -> old.reason().equals(wanted.reason())).isPresent()
                ? Change.MESSAGE
                : Change.VERDICT;
    }

    /** v1beta1's list is atomic, so it is written whole, in the order that it has. */
    private static ArrayNode among(JsonNode live, ObjectNode ours) {
        ArrayNode all = Json.array();
        boolean replaced = false;
        for (JsonNode condition : live.at("/status/conditions")) {
            boolean same = condition.path("type").equals(ours.path("type"));
            all.add(same ? ours : condition);
            replaced |= same;
        }
        return replaced ? all : all.add(ours);
    }

    private static ObjectNode patch(JsonNode live, ArrayNode conditions) {
        Key key = Key.of(live);
        ObjectNode patch =
                Json.object().put("apiVersion", Json.text(live, "apiVersion")).put("kind", "Cluster");
        patch.putObject("metadata")
                .put("namespace", key.namespace())
                .put("name", key.name())
                .put("resourceVersion", Json.text(live.at("/metadata/resourceVersion")));
        patch.putObject("status").set("conditions", conditions);
        return patch;
    }
}
