package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The labels and annotations that other controllers manage. A pasted object brings them along. */
final class ManagedKeys {
    private static final String SET_NAME = "cluster.x-k8s.io/set-name";
    private static final Set<String> LABELS =
            Set.of(Names.DEPLOYMENT_NAME, SET_NAME, Names.POOL_NAME, Names.TEMPLATE_HASH);
    /** Their owners rewrite them, and we would write them back without end. */
    private static final Set<String> ANNOTATIONS = Set.of(
            "deployment.kubernetes.io/revision",
            "cluster.x-k8s.io/conversion-data",
            "kubectl.kubernetes.io/last-applied-configuration");
    /** A MachineDeployment that only looks like part of a Cluster's topology halts that topology, or is deleted by it. */
    private static final List<String> PREFIXES = List.of(
            "topology.cluster.x-k8s.io/",
            "topology.internal.cluster.x-k8s.io/",
            "in-place-updates.internal.cluster.x-k8s.io/",
            "machinedeployment.clusters.x-k8s.io/");

    private ManagedKeys() {}

    static void dropAnnotations(ObjectNode object) {
        drop(object.at("/metadata/annotations"), key -> ANNOTATIONS.contains(key) || hasPrefix(key));
        if (object.get("metadata") instanceof ObjectNode metadata
                && metadata.get("annotations") instanceof ObjectNode annotations
                && annotations.isEmpty()) {
            metadata.remove("annotations");
        }
    }

    /** @param name the MachineDeployment's own, by which it may select its Machines */
    static void dropLabels(ObjectNode deployment, String name) {
        for (String pointer : ChildManifest.LABELS) {
            JsonNode labels = deployment.at(pointer);
            drop(labels, key -> isForeign(key, List.of(Json.text(labels, key)), name));
        }
        if (deployment.at("/spec/selector/matchExpressions") instanceof ArrayNode terms) {
            terms.removeIf(term -> isForeign(Json.text(term, "key"), Json.strings(term.path("values")), name));
            if (terms.isEmpty()) {
                deployment.withObject("/spec/selector").remove("matchExpressions");
            }
        }
    }

    /**
     * Whether a MachineSet selects by a label that Cluster API overwrites on each Machine. It then never finds one, and
     * creates them without end.
     */
    static boolean runsAway(JsonNode set, String deployment) {
        JsonNode selector = set.at("/spec/selector");
        JsonNode labels = set.at("/spec/template/metadata/labels");
        return ChildManifest.keysOf(selector)
                .anyMatch(key -> key.equals(SET_NAME)
                        || (key.equals(Names.DEPLOYMENT_NAME)
                                && labels.has(key)
                                && !Json.text(labels, key).equals(deployment)));
    }

    private static boolean isForeign(String key, List<String> values, String name) {
        boolean own = key.equals(Names.DEPLOYMENT_NAME) && values.contains(name);
        return !own && (LABELS.contains(key) || hasPrefix(key));
    }

    private static boolean hasPrefix(String key) {
        return PREFIXES.stream().anyMatch(key::startsWith);
    }

    private static void drop(JsonNode map, Predicate<String> unwanted) {
        if (map instanceof ObjectNode entries) {
            entries.properties().removeIf(entry -> unwanted.test(entry.getKey()));
        }
    }
}
