package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.util.Optional;
import java.util.function.Function;

/**
 * How one kind of {@link ClusterRecord} is named, read and written.
 *
 * @param format the version of what {@code writer} gives; a record with another cannot be read. The keys that
 *     name the format and the Cluster are the same in every version
 * @param reader from a ConfigMap's {@code data}
 * @param writer to a ConfigMap's {@code data}
 */
public record RecordKind<T>(
        String name, String format, Function<JsonNode, Optional<T>> reader, Function<T, ObjectNode> writer) {

    /** The same stored kind, with contents of another type. */
    public <U> RecordKind<U> as(Function<JsonNode, Optional<U>> otherReader, Function<U, ObjectNode> otherWriter) {
        return new RecordKind<>(name, format, otherReader, otherWriter);
    }

    public Selection allIn(String namespace) {
        return Selection.in(namespace).withLabels(label());
    }

    /** Namespace and name together can be too long for a name, so they are hashed. */
    public Key keyOf(String namespace, Key cluster) {
        return new Key(namespace, "zonewarden-" + name + "-" + Text.digest(cluster.toString(), 20));
    }

    public ClusterRecord<T> read(JsonNode configMap) {
        JsonNode data = configMap.path("data");
        String stored = Json.text(data, "format");
        return new ClusterRecord<>(
                new Key(Json.text(data, "clusterNamespace"), Json.text(data, "clusterName")),
                Json.text(data, "clusterUID"),
                stored.equals(format) ? reader.apply(data) : Optional.empty(),
                Key.of(configMap),
                Json.text(configMap.at("/metadata/uid")),
                Json.text(configMap.at("/metadata/resourceVersion")),
                stored.matches("\\d{1,9}") && Integer.parseInt(stored) > Integer.parseInt(format));
    }

    public ObjectNode configMap(String namespace, Cluster cluster, T contents) {
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        configMap
                .putObject("metadata")
                .put("namespace", namespace)
                .put("name", keyOf(namespace, cluster.key()).name())
                .putObject("labels")
                .put("app.kubernetes.io/managed-by", "zonewarden")
                .put(label(), "true");
        configMap
                .putObject("data")
                .put("format", format)
                .put("clusterNamespace", cluster.key().namespace())
                .put("clusterName", cluster.key().name())
                .put("clusterUID", cluster.uid())
                .setAll(writer.apply(contents));
        return configMap;
    }

    /** A compare-and-swap against the record as it was last read, or against its absence. */
    public ClusterRecord<T> store(
            KubeApi api, String namespace, Cluster cluster, T contents, Optional<ClusterRecord<T>> last) {
        ObjectNode configMap = configMap(namespace, cluster, contents);
        if (last.isEmpty()) {
            return read(api.create(Resource.CONFIG_MAPS, configMap));
        }
        last.get().requireOurs();
        configMap.withObject("/metadata").put("resourceVersion", last.get().resourceVersion());
        return read(api.update(Resource.CONFIG_MAPS.at(Key.of(configMap)), configMap));
    }

    /** Stores the contents if they differ, or deletes the record if none are wanted. Returns whether it wrote. */
    public boolean sync(
            KubeApi api, String namespace, Cluster cluster, Optional<T> wanted, Optional<ClusterRecord<T>> last) {
        if (wanted.isEmpty()) {
            last.ifPresent(record -> record.delete(api));
            return last.isPresent();
        }
        boolean differs = !wanted.equals(last.flatMap(record -> record.about(cluster)));
        if (differs) {
            store(api, namespace, cluster, wanted.get(), last);
        }
        return differs;
    }

    private String label() {
        return "zonewarden.io/" + name;
    }
}
