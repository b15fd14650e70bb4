package io.zonewarden.capi;

import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.kube.Selection;
import io.zonewarden.text.NameSyntax;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lists one Cluster's Machines live. Labels only narrow the list; {@code spec.clusterName} decides. */
public record MachineReader(KubeApi api, Resource machines) {

    public List<Machine> of(Key cluster) {
        return list(cluster, "");
    }

    public List<Machine> controlPlaneOf(Key cluster) {
        return list(cluster, "," + Names.CONTROL_PLANE);
    }

    private List<Machine> list(Key cluster, String furtherSelector) {
        String labelled = Names.CLUSTER_NAME + (NameSyntax.isLabelValue(cluster.name()) ? "=" + cluster.name() : "");
        Map<Key, Machine> found = new LinkedHashMap<>();
        // Unlabelled first: Cluster API adds the label, and a Machine that gains it in between must not be missed.
        for (String selector : List.of("!" + Names.CLUSTER_NAME, labelled)) {
            Selection selection = Selection.in(cluster.namespace()).withLabels(selector + furtherSelector);
            api.forEach(machines, selection, object -> found.put(Key.of(object), Machine.of(object)));
        }
        return found.values().stream()
                .filter(machine -> machine.cluster().equals(cluster))
                .toList();
    }
}
