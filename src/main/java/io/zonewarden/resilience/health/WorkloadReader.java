package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.capi.NodeZone;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Looks at a workload cluster's Nodes. It keeps only those of our Machines, however many the server sends. */
final class WorkloadReader {
    private static final String MACHINE_ANNOTATION = "cluster.x-k8s.io/machine";

    /** A way to list a cluster's Nodes. */
    interface NodeList {
        void forEach(Consumer<JsonNode> nodes);
    }

    private WorkloadReader() {}

    static NodeObservation look(WorkloadAccess access, Key cluster, List<String> domains, List<Machine> machines) {
        try {
            return look(
                    nodes -> access.visit(
                            cluster, workload -> workload.api().forEach(Resource.NODES, Selection.ALL, nodes)),
                    domains,
                    machines);
        } catch (WorkloadUnreachableException e) {
            return failed(e);
        }
    }

    /** @param machines read before the Nodes, so that a Node which one names and the list lacks is truly gone */
    static NodeObservation look(NodeList list, List<String> domains, List<Machine> machines) {
        Map<String, Machine> byNode = new HashMap<>();
        Map<String, Machine> unmatched = new HashMap<>();
        Map<String, NodeStatus> found = new HashMap<>();
        Map<String, String> zones = new HashMap<>();
        for (Machine machine : machines) {
            if (machine.health().hasNode()) {
                byNode.put(machine.health().nodeName(), machine);
                NodeStatus reported = machine.node();
                found.put(
                        machine.uid(),
                        new NodeStatus(
                                NodeStatus.State.MISSING, reported.down() ? reported.since() : machine.created()));
            } else {
                unmatched.put(machine.name(), machine);
            }
        }
        return attempt(list, node -> {
                    JsonNode metadata = node.path("metadata");
                    Machine machine = byNode.getOrDefault(
                            Json.text(metadata, "name"),
                            unmatched.get(Json.text(metadata.path("annotations"), MACHINE_ANNOTATION)));
                    if (machine != null) {
                        found.put(machine.uid(), NodeStatus.ofNode(node));
                        NodeZone.of(node, domains).ifPresent(zone -> zones.put(machine.uid(), zone));
                    }
                })
                .orElseGet(() -> new NodeObservation.Listed(Map.copyOf(found), Map.copyOf(zones)));
    }

    /** Empty when the whole list was read. */
    static Optional<NodeObservation> attempt(NodeList list, Consumer<JsonNode> nodes) {
        try {
            list.forEach(nodes);
            return Optional.empty();
        } catch (ApiException e) {
            return Optional.of(
                    failed(WorkloadUnreachableException.of("read the workload cluster's Nodes", "list nodes", e)));
        }
    }

    private static NodeObservation failed(WorkloadUnreachableException failure) {
        return new NodeObservation.Failed(HealthReason.valueOf(failure.reason().name()), failure.getMessage());
    }
}
