package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What is known of a workload cluster's Nodes. */
public sealed interface NodeObservation {
    /** The Machine with what was seen of its Node. Otherwise its conditions, which mirror its Node's, must do. */
    default Machine applyTo(Machine machine) {
        return machine;
    }

    default DomainHealth healthOf(ClusterState state) {
        return healthOf(
                state.cluster(),
                state.machines(),
                state.objects().lost(),
                state.context().outages(),
                state.now());
    }

    default DomainHealth healthOf(
            Cluster cluster, List<Machine> machines, List<Machine> lost, Map<String, Outage> outages, Instant now) {
        return new DomainHealth(
                machines.stream().map(this::applyTo).toList(),
                lost,
                outages,
                cluster.unreachable() && !(this instanceof Listed),
                now);
    }

    /** The workload cluster is not read. */
    record FromMachines() implements NodeObservation {}

    /**
     * @param nodes by Machine UID; one that had no Node when we polled is left out
     * @param zones by Machine UID, for those whose Node's label names a published domain
     */
    record Listed(Map<String, NodeStatus> nodes, Map<String, String> zones) implements NodeObservation {
        @Override
        public Machine applyTo(Machine machine) {
            String zone = machine.zone().isEmpty() ? zones.getOrDefault(machine.uid(), "") : machine.zone();
            return machine.with(zone, machine.health().withNode(nodes.getOrDefault(machine.uid(), machine.node())));
        }
    }

    /** We tried to look, and could not. */
    record Failed(HealthReason reason, String detail) implements NodeObservation {}
}
