package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The kinds of record that we keep about a Cluster. Each capability gives its own kind a reader and a writer. */
public final class ClusterRecords {
    public static final RecordKind<JsonNode> BACK_OFFS = kind("back-offs", "1");
    public static final RecordKind<JsonNode> REBALANCE = kind("rebalance", "1");
    public static final RecordKind<JsonNode> CORDONS = kind("cordons", "1");
    public static final RecordKind<JsonNode> VANISHED = kind("vanished", "1");
    public static final RecordKind<JsonNode> POOLS = kind("pools", "1");

    public static final List<RecordKind<JsonNode>> KINDS = List.of(BACK_OFFS, CORDONS, POOLS, REBALANCE, VANISHED);

    private final Map<Key, Map<String, JsonNode>> byCluster = new ConcurrentHashMap<>();

    public ClusterRecords() {}

    public static Selection allIn(String namespace) {
        return Selection.in(namespace).withLabels("app.kubernetes.io/managed-by=zonewarden");
    }

    public static Key clusterOf(JsonNode configMap) {
        return BACK_OFFS.read(configMap).cluster();
    }

    public Set<Key> clusters() {
        return Set.copyOf(byCluster.keySet());
    }

    /** By the name of their kind. */
    public Map<String, JsonNode> of(Key cluster) {
        return byCluster.getOrDefault(cluster, Map.of());
    }

    /** Files or drops a ConfigMap. One that does not have the name of a record is passed over. */
    public void set(JsonNode configMap, boolean exists) {
        Key key = Key.of(configMap);
        Key cluster = clusterOf(configMap);
        Map<String, JsonNode> records = new HashMap<>(of(cluster));
        KINDS.stream()
                .filter(kind -> kind.keyOf(key.namespace(), cluster).equals(key))
                .forEach(kind -> records.compute(kind.name(), (name, old) -> exists ? configMap : null));
        byCluster.compute(cluster, (same, old) -> records.isEmpty() ? null : Map.copyOf(records));
    }

    private static RecordKind<JsonNode> kind(String name, String format) {
        return new RecordKind<>(name, format, Optional::of, JsonNode::deepCopy);
    }
}
