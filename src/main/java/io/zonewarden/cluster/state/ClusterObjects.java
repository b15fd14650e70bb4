package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.HealthCheck;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.platform.controller.Informer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What Cluster API keeps for one Cluster. Each list is sorted by name, so that no decision depends on the order in which
 * the objects were read.
 *
 * @param lost Machines that were dead when they went, a short while ago. Only the caches know them
 * @param controlPlane only from a dump that holds the control plane's object; otherwise it is read just before a move
 * @param fresh false if they come from a cache that may lag by more than {@link Informer#MAX_LAG}
 */
public record ClusterObjects(
        List<MachineDeployment> deployments,
        List<MachineSet> sets,
        List<Machine> machines,
        List<Machine> lost,
        List<HealthCheck> healthChecks,
        Optional<ControlPlaneVersions> controlPlane,
        PoolDetails details,
        boolean fresh) {
    public ClusterObjects {
        deployments = deployments.stream()
                .sorted(Comparator.comparing(MachineDeployment::key))
                .toList();
        sets = sets.stream().sorted(Comparator.comparing(MachineSet::key)).toList();
        machines = machines.stream().sorted(Comparator.comparing(Machine::key)).toList();
    }

    /** How soon the quickest of its health checks gives up on a dead Node. */
    public Optional<Duration> healthCheckTimeout() {
        return healthChecks.stream().flatMap(check -> check.timeout().stream()).min(Comparator.naturalOrder());
    }
}
