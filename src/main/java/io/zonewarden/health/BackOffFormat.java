package io.zonewarden.health;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Selection;
import io.zonewarden.text.Text;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One Cluster's back-offs, as a ConfigMap in the service's namespace. Owner references cannot cross namespaces, so it
 * names its Cluster's UID instead. One that cannot be read holds nothing back, and is replaced or removed.
 *
 * @param uid the ConfigMap's own
 */
record BackOffRecord(Key cluster, String clusterUid, List<Episode> episodes, String uid, String resourceVersion) {
    private static final String LABEL = "zonewarden.io/back-offs";
    private static final String FORMAT = "1";

    static Selection allIn(String namespace) {
        return Selection.in(namespace).withLabels(LABEL);
    }

    static Key keyOf(String namespace, Key cluster) {
        return new Key(namespace, "zonewarden-back-offs-" + Text.digest(cluster.toString(), 20));
    }

    static BackOffRecord of(JsonNode configMap) {
        JsonNode data = configMap.path("data");
        JsonNode metadata = configMap.path("metadata");
        return new BackOffRecord(
                new Key(Json.text(data, "clusterNamespace"), Json.text(data, "clusterName")),
                Json.text(data, "clusterUID"),
                Json.text(data, "format").equals(FORMAT) ? episodes(Json.text(data, "domains")) : List.of(),
                Json.text(metadata, "uid"),
                Json.text(metadata, "resourceVersion"));
    }

    static ObjectNode configMap(String namespace, Cluster cluster, List<Episode> episodes) {
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        configMap
                .putObject("metadata")
                .put("namespace", namespace)
                .put("name", keyOf(namespace, cluster.key()).name())
                .putObject("labels")
                .put("app.kubernetes.io/managed-by", "zonewarden")
                .put(LABEL, "true");
        ArrayNode domains = Json.array();
        for (Episode episode : episodes) {
            ObjectNode entry = domains.addObject()
                    .put("domain", episode.domain())
                    .put("began", episode.began().toString())
                    .put("until", episode.backOff().until().toString())
                    .put("strikes", episode.backOff().strikes())
                    .put("cause", episode.cause().name())
                    .put("reason", episode.backOff().reason());
            episode.ended().ifPresent(ended -> entry.put("ended", ended.toString()));
        }
        configMap
                .putObject("data")
                .put("format", FORMAT)
                .put("clusterNamespace", cluster.key().namespace())
                .put("clusterName", cluster.key().name())
                .put("clusterUID", cluster.uid())
                .put("domains", domains.toString());
        return configMap;
    }

    /** Nothing for a Cluster that only shares the name. */
    List<Episode> episodesOf(Cluster current) {
        return clusterUid.equals(current.uid()) ? episodes : List.of();
    }

    List<BackOff> activeFor(Cluster current) {
        return episodesOf(current).stream()
                .filter(Episode::active)
                .map(Episode::backOff)
                .toList();
    }

    private static List<Episode> episodes(String json) {
        try {
            return Json.parse(json)
                    .valueStream()
                    .flatMap(entry -> episode(entry).stream())
                    .toList();
        } catch (UncheckedIOException notJson) {
            return List.of();
        }
    }

    private static Optional<Episode> episode(JsonNode entry) {
        return Json.instant(entry.path("until"))
                .map(until -> new Episode(
                        new BackOff(
                                Json.text(entry, "domain"),
                                until,
                                Math.max(1, entry.path("strikes").asInt()),
                                Json.text(entry, "reason")),
                        Json.text(entry, "cause").equals(Episode.Cause.NODES.name())
                                ? Episode.Cause.NODES
                                : Episode.Cause.LAUNCHES,
                        Json.instant(entry.path("began")).orElse(Instant.EPOCH),
                        Json.instant(entry.path("ended"))));
    }
}
