package io.zonewarden.cli.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.findings.Spelling;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code kind: cluster} is a mistake, and must not be skipped as if it were a kind that no rule is about. */
final class TypeSpelling {
    private record Type(String apiVersion, String kind) {
        String group() {
            return Resource.groupOf(apiVersion);
        }
    }

    private static final Map<String, Type> TYPES = Map.of(
                    "cluster.x-k8s.io/v1beta2", "Cluster ClusterClass MachineDeployment MachineSet MachinePool",
                    "controlplane.cluster.x-k8s.io/v1beta2", "KubeadmControlPlane",
                    "zonewarden.io/v1alpha1", "PlacementPolicy FleetPolicy ZonalPool",
                    "v1", "ConfigMap Namespace Pod PodTemplate ReplicationController",
                    "apps/v1", "DaemonSet Deployment ReplicaSet StatefulSet",
                    "batch/v1", "Job CronJob")
            .entrySet()
            .stream()
            .flatMap(entry -> Arrays.stream(entry.getValue().split(" ")).map(kind -> new Type(entry.getKey(), kind)))
            .collect(Collectors.toUnmodifiableMap(type -> plain(type.kind()), type -> type));

    private static final FieldPath API_VERSION = FieldPath.of("apiVersion");
    private static final FieldPath KIND = FieldPath.of("kind");

    private TypeSpelling() {}

    /** The document with the type that was probably meant. */
    static JsonNode corrected(JsonNode document) {
        Type type = TYPES.get(plain(Json.text(document, "kind")));
        if (type == null || !(document instanceof ObjectNode object)) {
            return document;
        }
        ObjectNode copy = Json.object().setAll(object);
        copy.put("kind", type.kind()).put("apiVersion", plain(Json.text(document, "apiVersion")));
        // A chart's values may have a kind too, but they have no metadata.
        boolean isObject = !Json.text(copy, "apiVersion").isEmpty()
                || copy.at("/metadata/name").isTextual();
        return isObject ? copy.put("apiVersion", apiVersionMeant(copy, type)) : document;
    }

    /** Only groups with a dot can belong to other projects, which may have a Job or a Cluster of their own. */
    private static String apiVersionMeant(JsonNode object, Type type) {
        String written = Json.text(object, "apiVersion");
        String group = DocumentType.groupOf(object);
        if (written.isEmpty()) {
            return type.apiVersion();
        }
        if (group.equals(type.group()) && (!group.isEmpty() || written.equals("v1"))) {
            return written;
        }
        // Kubermatic's machine-controller still serves the group that Cluster API had before v1alpha2.
        if (written.equals("cluster.k8s.io/v1alpha1")) {
            return written;
        }
        if (type.group().contains(".")) {
            return Spelling.closest(group, List.of(type.group()))
                    .map(meant -> meant + written.substring(group.length()))
                    .orElse(written);
        }
        return group.contains(".") && !group.equals(type.group() + ".k8s.io") ? written : type.apiVersion();
    }

    static void report(Findings findings, JsonNode corrected) {
        String written = Json.text(findings.at(API_VERSION));
        String meant = Json.text(corrected, "apiVersion");
        if (written.isEmpty()) {
            findings.add(Rule.MISSING_FIELD, API_VERSION, "required; add apiVersion: " + meant);
        } else if (!plain(written).equals(plain(meant))) {
            findings.add(
                    Rule.API_VERSION_MISSPELT,
                    API_VERSION,
                    Findings.quote(written) + " has no " + Json.text(corrected, "kind") + "; use "
                            + Text.truncate(meant, 100));
        } else if (!written.equals(meant)) {
            findings.wrongValue(API_VERSION, Text.truncate(meant, 100));
        }
        if (!findings.at(KIND).equals(corrected.path("kind"))) {
            findings.wrongValue(KIND, Json.text(corrected, "kind"));
        }
    }

    /** A skipped document's kind, with its group where the kind alone is one that has rules. */
    static String describe(JsonNode object) {
        String kind = Json.text(object, "kind");
        String group = DocumentType.groupOf(object);
        Type known = TYPES.get(plain(kind));
        boolean namesake = known != null && group.contains(".") && !group.equals(known.group());
        return kind.isEmpty() ? "(no kind)" : Text.truncate(namesake ? kind + "." + group : kind, 100);
    }

    private static String plain(String text) {
        String plain = Normalizer.normalize(text, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
        return plain.endsWith(".") ? plain.substring(0, plain.length() - 1) : plain;
    }
}
