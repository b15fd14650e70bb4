package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.NameSyntax;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Lists one Cluster's Machines live. Labels only narrow the list; {@code spec.clusterName} decides. */
public record MachineReader(KubeApi api, Resource machines) {

    public List<Machine> of(Key cluster) {
        return list(cluster, "");
    }

    public List<Machine> controlPlaneOf(Key cluster) {
        return list(cluster, "," + Names.CONTROL_PLANE);
    }

    private List<Machine> list(Key cluster, String furtherSelector) {
        return list(api, machines, cluster, furtherSelector, Machine::of);
    }

    /** One Cluster's objects of any kind that has {@code spec.clusterName}, sorted by name. */
    public static <T> List<T> list(
            KubeApi api, Resource resource, Key cluster, String furtherSelector, Function<JsonNode, T> projection) {
        String labelled = Names.CLUSTER_NAME + (NameSyntax.isLabelValue(cluster.name()) ? "=" + cluster.name() : "");
        Map<Key, T> found = new TreeMap<>();
        // Unlabelled first: Cluster API adds the label, and a Machine that gains it in between must not be missed.
        for (String selector : List.of("!" + Names.CLUSTER_NAME, labelled)) {
            Selection selection = Selection.in(cluster.namespace()).withLabels(selector + furtherSelector);
            api.forEach(resource, selection, object -> {
                if (Json.text(object.at("/spec/clusterName")).equals(cluster.name())) {
                    found.put(Key.of(object), projection.apply(object));
                }
            });
        }
        return List.copyOf(found.values());
    }
}
