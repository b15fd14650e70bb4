package io.zonewarden.resilience.health;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.LaunchFailure;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts the objects of Gardener's machine-controller-manager, and a shoot's Nodes, into the terms of our rule. */
final class Gardener {
    static final Resource DEPLOYMENTS = new Resource("machine.sapcloud.io", "v1alpha1", "machinedeployments");
    static final Resource MACHINES = new Resource("machine.sapcloud.io", "v1alpha1", "machines");

    /** Nodes do not name their MachineDeployment, so all are counted together. */
    private static final String GROUP = "";

    private final Map<String, Machine> nodes = new HashMap<>();

    void addNode(JsonNode node) {
        JsonNode labels = node.at("/metadata/labels");
        boolean foreign = Json.text(node.at("/metadata/annotations"), "node.machine.sapcloud.io/not-managed-by-mcm")
                .equals("1");
        if (!foreign && !labels.has("node-role.kubernetes.io/control-plane")) {
            String zone = Json.text(labels, "topology.kubernetes.io/zone");
            nodes.put(Key.of(node).name(), member(node, zone, false, NodeStatus.ofNode(node)));
        }
    }

    /** @param machines without any, each Node stands for its Machine */
    WorkerCounts counted(List<JsonNode> deployments, List<JsonNode> machines) {
        List<ObservedDeployment> converted =
                deployments.stream().map(Gardener::deployment).toList();
        return new WorkerCounts(
                converted,
                machines.isEmpty()
                        ? nodesAlone(converted)
                        : machines.stream().map(this::machine).toList());
    }

    private List<Machine> nodesAlone(List<ObservedDeployment> deployments) {
        List<Machine> members = new ArrayList<>(nodes.values());
        int claimed = deployments.stream()
                .mapToInt(deployment -> Math.min(deployment.available(), deployment.desired()))
                .sum();
        while (members.size() < claimed) {
            JsonNode unnamed = Json.object().set("metadata", Json.object().put("name", "<unknown>"));
            members.add(member(unnamed, "", false, new NodeStatus(NodeStatus.State.MISSING, Instant.EPOCH)));
        }
        return members;
    }

    private Machine machine(JsonNode machine) {
        String phase = Json.text(machine.at("/status/currentStatus/phase"));
        String label = Json.text(machine.at("/metadata/labels/node"));
        Machine node = nodes.get(label.isEmpty() ? Json.text(machine.at("/status/node")) : label);
        boolean failed = phase.equals("Failed") || phase.equals("CrashLoopBackOff");
        if (node != null) {
            return member(machine, node.zone(), failed, node.node());
        }
        boolean hadNode = phase.equals("Running") || phase.equals("Unknown");
        NodeStatus.State state = hadNode ? NodeStatus.State.MISSING : NodeStatus.State.AWAITED;
        return member(machine, "", failed, new NodeStatus(state, Instant.EPOCH));
    }

    private static Machine member(JsonNode object, String zone, boolean failed, NodeStatus node) {
        Machine machine = Machine.of(Json.object().set("metadata", object.path("metadata")));
        return machine.with(
                zone, machine.health().with(failed, node, machine.health().deletionBegan(), LaunchFailure.NONE));
    }

    private static ObservedDeployment deployment(JsonNode object) {
        JsonNode status = object.path("status");
        int desired = object.path("metadata").hasNonNull("deletionTimestamp")
                ? 0
                : object.at("/spec/replicas").asInt();
        return new ObservedDeployment(
                Key.of(object).name(),
                GROUP,
                desired,
                status.path("availableReplicas").asInt(),
                desired == 0
                        || status.path("observedGeneration").asLong()
                                >= object.at("/metadata/generation").asLong(),
                status.path("updatedReplicas").asInt() < status.path("replicas").asInt(),
                Condition.find(object, "Available").filter(available -> desired > 0 && !available.isTrue()),
                fault(object));
    }

    private static Optional<String> fault(JsonNode deployment) {
        Stream<String> failedMachines = deployment
                .at("/status/failedMachines")
                .valueStream()
                .map(machine -> "the Machine " + Json.text(machine, "name") + " failed: "
                        + Json.text(machine.at("/lastOperation/description")));
        Stream<String> conditions = Stream.of(
                        Condition.find(deployment, "ReplicaFailure").filter(Condition::isTrue),
                        Condition.find(deployment, "Frozen").filter(Condition::isTrue),
                        Condition.find(deployment, "Progressing").filter(Condition::isFalse))
                .flatMap(Optional::stream)
                .map(condition -> condition.type() + " is " + condition.status() + ": " + condition.message());
        return Stream.concat(failedMachines, conditions).findFirst();
    }
}
