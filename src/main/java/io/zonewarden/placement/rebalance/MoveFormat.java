package io.zonewarden.placement.rebalance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Selection;
import io.zonewarden.text.Text;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The ConfigMap, in our own namespace, that holds a Cluster's {@link LastMove}.
 *
 * @param move empty when it cannot be read
 */
record MoveRecord(Key cluster, String clusterUid, Optional<LastMove> move, String uid, String resourceVersion) {
    private static final String LABEL = "zonewarden.io/rebalance";
    private static final String FORMAT = "1";

    static Selection allIn(String namespace) {
        return Selection.in(namespace).withLabels(LABEL);
    }

    static Key keyOf(String namespace, Key cluster) {
        return new Key(namespace, "zonewarden-rebalance-" + Text.digest(cluster.toString(), 20));
    }

    static MoveRecord of(JsonNode configMap) {
        JsonNode data = configMap.path("data");
        return new MoveRecord(
                new Key(Json.text(data, "clusterNamespace"), Json.text(data, "clusterName")),
                Json.text(data, "clusterUID"),
                Json.text(data, "format").equals(FORMAT) ? read(data) : Optional.empty(),
                Json.text(configMap.at("/metadata/uid")),
                Json.text(configMap.at("/metadata/resourceVersion")));
    }

    static ObjectNode configMap(String namespace, Cluster cluster, LastMove move) {
        ObjectNode before = Json.object();
        move.before().forEach(before::put);
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        configMap
                .putObject("data")
                .put("format", FORMAT)
                .put("clusterNamespace", cluster.key().namespace())
                .put("clusterName", cluster.key().name())
                .put("clusterUID", cluster.uid())
                .put("phase", move.phase().name())
                .put("at", move.at().toString())
                .put("machine", move.machine())
                .put("machineUID", move.machineUid())
                .put("pool", move.pool())
                .put("from", move.from())
                .put("to", move.to())
                .put("before", before.toString())
                .put("bystanders", String.valueOf(move.bystanders()))
                .put("machineSetUID", move.setUid())
                .put("machineSetGeneration", String.valueOf(move.setGeneration()))
                .put("circumstances", move.circumstances());
        configMap.withObject("/metadata/labels").put(LABEL, "").put("app.kubernetes.io/managed-by", "zonewarden");
        configMap
                .withObject("/metadata")
                .put("namespace", namespace)
                .put("name", keyOf(namespace, cluster.key()).name());
        return configMap;
    }

    /** Nothing for a Cluster that only shares the name. */
    Optional<LastMove> moveOf(Cluster current) {
        return clusterUid.equals(current.uid()) ? move : Optional.empty();
    }

    private static Optional<LastMove> read(JsonNode data) {
        try {
            Map<String, Integer> before = new TreeMap<>();
            Json.parse(Json.text(data, "before"))
                    .properties()
                    .forEach(
                            count -> before.put(count.getKey(), count.getValue().asInt()));
            return Json.instant(data.path("at"))
                    .map(at -> new LastMove(
                            LastMove.Phase.valueOf(Json.text(data, "phase")),
                            at,
                            Json.text(data, "machine"),
                            Json.text(data, "machineUID"),
                            Json.text(data, "pool"),
                            Json.text(data, "from"),
                            Json.text(data, "to"),
                            before,
                            Long.parseLong(Json.text(data, "bystanders")),
                            Json.text(data, "machineSetUID"),
                            Long.parseLong(Json.text(data, "machineSetGeneration")),
                            Json.text(data, "circumstances")));
        } catch (UncheckedIOException | IllegalArgumentException unreadable) {
            return Optional.empty();
        }
    }
}
