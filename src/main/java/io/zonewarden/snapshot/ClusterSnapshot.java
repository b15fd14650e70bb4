package io.zonewarden.snapshot;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ControlPlaneVersions;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.policy.PlacementPolicy;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One Cluster and all that belongs to it. Whatever decides about a Cluster takes this, whichever loader made it.
 *
 * @param controlPlane only from a dump that holds the control plane's object; otherwise it is read just before a move
 */
public record ClusterSnapshot(
        ClusterContext context,
        List<Machine> machines,
        List<MachineSet> sets,
        List<MachineDeployment> deployments,
        Optional<ControlPlaneVersions> controlPlane) {
    /** Sorted by name, so that no decision depends on the order in which a loader met the objects. */
    public ClusterSnapshot {
        machines = machines.stream().sorted(Comparator.comparing(Machine::key)).toList();
        sets = sets.stream().sorted(Comparator.comparing(MachineSet::key)).toList();
        deployments = deployments.stream()
                .sorted(Comparator.comparing(MachineDeployment::key))
                .toList();
    }

    public ClusterSnapshot(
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
