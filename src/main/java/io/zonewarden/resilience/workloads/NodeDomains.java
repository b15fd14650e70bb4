package io.zonewarden.resilience.workloads;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Joins a workload cluster's Nodes to their Machines and domains. */
public final class NodeDomains {
    private final Map<String, Machine> machines = new HashMap<>();
    private final WorkloadSnapshot snapshot;

    public NodeDomains(ClusterState state, WorkloadSnapshot snapshot) {
        this.snapshot = snapshot;
        Stream.concat(state.objects().lost().stream(), state.machines().stream())
                .filter(machine -> machine.health().hasNode())
                .forEach(machine -> machines.put(machine.health().nodeName(), machine));
    }

    public Optional<Machine> machineOf(String node) {
        return Optional.ofNullable(machines.get(node));
    }

    /** Its Machine's, or else the one that its labels name. "" if nothing tells. */
    public String of(String node) {
        return machineOf(node)
                .map(Machine::zone)
                .filter(zone -> !zone.isEmpty())
                .or(() -> snapshot.node(node).map(WorkloadNode::zone))
                .orElse("");
    }
}
