package io.zonewarden.resilience.survey;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Whether the management cluster's own Cluster API managers live through the loss of a zone. Without them nothing is replaced. */
public final class Managers {
    private Managers() {}

    /** One or two sentences. */
    public static String describe(KubeApi management) {
        Map<String, Set<String>> zones = new TreeMap<>();
        try {
            Map<String, String> zoneOf = new HashMap<>();
            management.forEach(
                    Resource.NODES,
                    Selection.ALL.onlyMetadata(),
                    node -> zoneOf.put(
                            Key.of(node).name(),
                            Json.text(node.at("/metadata/labels"), "topology.kubernetes.io/zone")));
            management.forEach(Resource.PODS, Selection.ALL.withLabels("cluster.x-k8s.io/provider"), pod -> {
                if (Condition.is(pod, "Ready", "True")) {
                    zones.computeIfAbsent(
                                    Json.text(pod.at("/metadata/labels"), "cluster.x-k8s.io/provider"),
                                    first -> new TreeSet<>())
                            .add(zoneOf.getOrDefault(Json.text(pod.at("/spec/nodeName")), ""));
                }
            });
        } catch (ApiException e) {
            return "Cluster API's managers are not judged: " + e.getMessage();
        }
        if (zones.isEmpty()) {
            return "Cluster API's managers are not judged, as no Ready pod here is labelled cluster.x-k8s.io/provider.";
        }
        List<String> exposed = zones.entrySet().stream()
                .filter(provider -> provider.getValue().stream()
                                .filter(zone -> !zone.isEmpty())
                                .count()
                        < 2)
                .map(provider -> provider.getKey() + " ("
                        + provider.getValue().stream()
                                .filter(zone -> !zone.isEmpty())
                                .findFirst()
                                .orElse("zone unknown")
                        + ")")
                .toList();
        return exposed.isEmpty()
                ? "Cluster API's managers each run in two zones or more."
                : "These managers of Cluster API run in one zone, and its loss would stop all replacing for minutes: "
                        + Text.list(exposed) + ". Run two replicas of each, in two zones.";
    }
}
