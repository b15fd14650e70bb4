package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The records of one Cluster, as they were read. Any may be damaged, or left over from a Cluster of the same name. */
public record ClusterRecords(List<ClusterRecord<?>> all, List<Outage> outages) {
    public static final ClusterRecords NONE = new ClusterRecords(List.of(), List.of());

    /** What an Event last said of each cordoned domain. */
    public static final RecordKind<Map<String, String>> CORDONS =
            RecordKind.ofJson("cordons", "announced", Map.of(), Json::stringMap, Json.MAPPER::valueToTree);

    public static final List<RecordKind<?>> KINDS = List.of(
            BackOffFormat.RECORDS,
            ControlPlaneRollout.RECORDS,
            CORDONS,
            LostSpread.RECORDS,
            NodeRecord.RECORDS,
            PoolOrigin.RECORDS,
            MoveFormat.RECORDS,
            VanishedDomain.RECORDS);

    public static Selection allIn(String namespace) {
        return Selection.in(namespace).withLabels("app.kubernetes.io/managed-by=zonewarden");
    }

    /** Empty for a ConfigMap that does not have the name of a record. */
    public static Optional<ClusterRecord<?>> read(JsonNode configMap) {
        Key key = Key.of(configMap);
        return KINDS.stream()
                .filter(kind -> kind.keyOf(key.namespace(), RecordKind.clusterOf(configMap))
                        .equals(key))
                .findFirst()
                .map(kind -> kind.read(configMap));
    }

    @SuppressWarnings("unchecked") // A record has the type of its kind.
    public <T> Optional<ClusterRecord<T>> get(RecordKind<T> kind) {
        return all.stream()
                .filter(record -> record.kind().name().equals(kind.name()))
                .findFirst()
                .map(record -> (ClusterRecord<T>) record);
    }
}
