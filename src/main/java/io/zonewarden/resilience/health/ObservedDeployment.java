package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import java.util.Optional;

/**
 * A MachineDeployment, whether of Cluster API or of Gardener.
 *
 * @param group what its {@link Machine}s have in common
 * @param desired 0 while it is being deleted
 * @param unavailable its condition Available, unless that is True or it wants no Machines
 * @param fault what its controller reports as broken, which no waiting mends
 */
record ObservedDeployment(
        String name,
        String group,
        int desired,
        int available,
        boolean observed,
        boolean rollingOut,
        Optional<Condition> unavailable,
        Optional<String> fault) {

    static ObservedDeployment of(MachineDeployment deployment) {
        int desired = deployment.deleting() ? 0 : deployment.desired();
        return new ObservedDeployment(
                deployment.key().name(),
                deployment.label(),
                desired,
                deployment.available(),
                // A paused one is not reconciled, so its status is expected to lag.
                deployment.observed() || deployment.paused() || desired == 0,
                deployment.upToDate() < deployment.replicas(),
                deployment.availability().filter(available -> desired > 0 && !available.isTrue()),
                Optional.empty());
    }
}
