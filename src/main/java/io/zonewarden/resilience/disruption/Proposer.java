package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterState;
import java.util.Optional;

/**
 * One reason to remove Machines. It is a function of the snapshot and writes nothing, so the service and {@code plan}
 * get the same answer from it. It also proposes the rest of whatever it began, which is how work survives a restart.
 */
interface Proposer {
    Proposal propose(ClusterState state, Replacements replacements);

    /** What a snapshot cannot tell about a Machine's replacement. */
    interface Replacements {
        /** Why the set could not create it, or we would not be asked to place it. */
        Optional<String> objection(Machine machine, MachineSet set);

        /** Why Cluster API may refuse it over its version. That holds rebalancing, but neither an outage nor a drain. */
        default Optional<String> versionObjection(MachineSet set) {
            return Optional.empty();
        }
    }
}
