package io.zonewarden.zonalpool;

import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * All that bears on a pool, other than its spec and its children.
 *
 * @param domains those that the pool lists, or else those that its Cluster publishes
 * @param zonePrefix what a Node's zone label has before the name of its domain
 * @param cluster only for a pool of Machines
 */
record PoolContext(
        List<String> domains,
        String zonePrefix,
        PlacementPolicy policy,
        Optional<ClusterState> cluster,
        Settings settings,
        Instant now) {
    Child withMachines(Child child) {
        return cluster.map(state -> new Child(child.object(), state.pool(MachineDeployment.poolNamed(child.name()))))
                .orElse(child);
    }
}
