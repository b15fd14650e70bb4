package io.zonewarden.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.json.Json;
import io.zonewarden.manifest.FieldPath;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code kind: cluster} is a mistake, and must not be skipped as if it were a kind that no rule is about. */
final class TypeSpelling {
    private static final Map<String, String> KINDS = Stream.of(
                    "Cluster",
                    "MachineDeployment",
                    "ConfigMap",
                    "Namespace",
                    "Pod",
                    "PodTemplate",
                    "ReplicationController",
                    "DaemonSet",
                    "Deployment",
                    "ReplicaSet",
                    "StatefulSet",
                    "Job",
                    "CronJob")
            .collect(Collectors.toUnmodifiableMap(TypeSpelling::plain, kind -> kind));

    private TypeSpelling() {}

    /** The document with the type that was probably meant. */
    static JsonNode corrected(JsonNode document) {
        String kind = KINDS.get(plain(Json.text(document, "kind")));
        if (kind == null || !(document instanceof ObjectNode object)) {
            return document;
        }
        ObjectNode copy = Json.object().setAll(object);
        return copy.put("kind", kind).put("apiVersion", plain(Json.text(document, "apiVersion")));
    }

    static void report(Findings findings, JsonNode corrected) {
        for (String field : List.of("apiVersion", "kind")) {
            if (!findings.at(FieldPath.of(field)).equals(corrected.path(field))) {
                findings.wrongValue(FieldPath.of(field), Json.text(corrected, field));
            }
        }
    }

    private static String plain(String text) {
        String plain = Normalizer.normalize(text, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
        return plain.endsWith(".") ? plain.substring(0, plain.length() - 1) : plain;
    }
}
