package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Function;

/**
 * How one kind of {@link ClusterRecord} is named, read and written.
 *
 * @param none the contents that need no record
 * @param reader from a ConfigMap's {@code data}; it throws if they are damaged
 * @param writer to a ConfigMap's {@code data}
 */
public record RecordKind<T>(String name, T none, Function<JsonNode, T> reader, Function<T, ObjectNode> writer) {
    /** A record of another cannot be read. The keys that name the format and the Cluster are the same in every one. */
    private static final int FORMAT = 1;

    /** A kind whose contents are one key of JSON text. */
    static <T> RecordKind<T> ofJson(
            String name, String key, T none, Function<JsonNode, T> reader, Function<T, JsonNode> writer) {
        return new RecordKind<>(
                name,
                none,
                data -> reader.apply(Json.parse(Json.text(data, key))),
                contents -> Json.object().put(key, writer.apply(contents).toString()));
    }

    /** Namespace and name together can be too long for a name, so they are hashed. */
    public Key keyOf(String namespace, Key cluster) {
        return new Key(namespace, "zonewarden-" + name + "-" + Text.digest(cluster.toString(), 20));
    }

    public ClusterRecord<T> read(JsonNode configMap) {
        JsonNode data = configMap.path("data");
        String stored = Json.text(data, "format");
        int format = stored.matches("\\d{1,9}") ? Integer.parseInt(stored) : 0;
        return new ClusterRecord<>(
                this,
                clusterOf(configMap),
                Json.text(data, "clusterUID"),
                format == FORMAT ? contents(data) : Optional.empty(),
                Key.of(configMap),
                Json.text(configMap.at("/metadata/uid")),
                Json.text(configMap.at("/metadata/resourceVersion")),
                format > FORMAT);
    }

    public ObjectNode configMap(String namespace, Cluster cluster, T contents) {
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        configMap
                .putObject("metadata")
                .put("namespace", namespace)
                .put("name", keyOf(namespace, cluster.key()).name())
                .putObject("labels")
                .put("app.kubernetes.io/managed-by", "zonewarden")
                .put(Marks.PREFIX + name, "true");
        configMap
                .putObject("data")
                .put("format", String.valueOf(FORMAT))
                .put("clusterNamespace", cluster.key().namespace())
                .put("clusterName", cluster.key().name())
                .put("clusterUID", cluster.uid())
                .setAll(writer.apply(contents));
        return configMap;
    }

    static Key clusterOf(JsonNode configMap) {
        return new Key(Json.text(configMap.at("/data/clusterNamespace")), Json.text(configMap.at("/data/clusterName")));
    }

    private Optional<T> contents(JsonNode data) {
        try {
            return Optional.of(reader.apply(data));
        } catch (UncheckedIOException | IllegalArgumentException damaged) {
            return Optional.empty();
        }
    }
}
