package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.PlacementPolicy;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One Cluster and all that belongs to it. Whatever decides about a Cluster takes this, whichever loader made it.
 *
 * @param controlPlane only from a dump that holds the control plane's object; otherwise it is read just before a move
 */
public record ClusterState(
        ClusterContext context,
        List<Machine> machines,
        List<MachineSet> sets,
        List<MachineDeployment> deployments,
        Optional<ControlPlaneVersions> controlPlane) {
    /** Sorted by name, so that no decision depends on the order in which a loader met the objects. */
    public ClusterState {
        machines = machines.stream().sorted(Comparator.comparing(Machine::key)).toList();
        sets = sets.stream().sorted(Comparator.comparing(MachineSet::key)).toList();
        deployments = deployments.stream()
                .sorted(Comparator.comparing(MachineDeployment::key))
                .toList();
    }

    public ClusterState(
            ClusterContext context,
            List<Machine> machines,
            List<MachineSet> sets,
            List<MachineDeployment> deployments) {
        this(context, machines, sets, deployments, Optional.empty());
    }

    public Cluster cluster() {
        return context.cluster();
    }

    public PlacementPolicy policy() {
        return context.policy();
    }

    public Instant now() {
        return context.now();
    }

    /** The Cluster publishes the domain, or still has a Machine there. */
    public boolean has(String domain) {
        return cluster().domainNames().contains(domain)
                || machines.stream().anyMatch(machine -> machine.zone().equals(domain));
    }
}
