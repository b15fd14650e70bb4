package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import java.util.Map;

/** What is known of a workload cluster's Nodes. */
sealed interface NodeObservation {
    /** Falls back on the Machine's conditions, which mirror its Node's. */
    default NodeStatus nodeOf(Machine machine) {
        return machine.health().node();
    }

    /** Where the Machine is, by its Node's label if nothing else tells; else "". */
    default String zoneOf(Machine machine) {
        return machine.zone();
    }

    /** The workload cluster is not read. */
    record FromMachines() implements NodeObservation {}

    /**
     * @param nodes by Machine UID; one that had no Node when we polled is left out
     * @param zones by Machine UID, for those whose Node's label names a published domain
     */
    record Listed(Map<String, NodeStatus> nodes, Map<String, String> zones) implements NodeObservation {
        Listed(Map<String, NodeStatus> nodes) {
            this(nodes, Map.of());
        }

        @Override
        public String zoneOf(Machine machine) {
            return machine.zone().isEmpty() ? zones.getOrDefault(machine.uid(), "") : machine.zone();
        }

        @Override
        public NodeStatus nodeOf(Machine machine) {
            return nodes.getOrDefault(machine.uid(), machine.health().node());
        }
    }

    /** We tried to look, and could not. */
    record Failed(HealthReason reason, String detail) implements NodeObservation {}
}
