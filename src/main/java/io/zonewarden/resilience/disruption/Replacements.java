package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import java.util.Optional;

/** What a {@link ClusterState} cannot tell about a Machine's replacement. */
public interface Replacements {
    /** Whether the set could create it, and we would be asked to place it. */
    Eligibility placement(ClusterState state, Machine machine, MachineSet set);

    /** Whether Cluster API may refuse it over its version. That holds rebalancing, but neither an outage nor a drain. */
    default Eligibility version(ClusterState state, MachineSet set) {
        return ofVersions(state.objects()
                .controlPlane()
                .flatMap(versions -> versions.mismatch(set.template().version())));
    }

    /** Whether one of the set's preflight checks is known to refuse it. */
    default Eligibility preflight(ClusterState state, MachineSet set) {
        return Eligibility.allowed();
    }

    /** Whether its provider can do without a Machine's MachineSet. */
    default Eligibility detachment(ClusterState state, MachineSet set) {
        return Eligibility.allowed();
    }

    /** For a dump, which shows neither providers' templates nor our webhook's registration. */
    static Replacements unchecked() {
        return (state, machine, set) -> Eligibility.allowed();
    }

    static Replacements checkedBy(LiveClusters live) {
        return new ReplacementCheck(live, new ProviderKinds(live.clock()));
    }

    static Eligibility ofVersions(Optional<String> mismatch) {
        return mismatch.map(why -> Eligibility.blocked(BlockReason.VERSION_SKEW, why))
                .orElse(Eligibility.allowed());
    }
}
