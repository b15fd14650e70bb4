package io.zonewarden.resilience.scaledown;

import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.util.List;
import java.util.Optional;

/** A MachineSet whose scale-downs are ours to steer, or to report on. */
record BalancedSet(MachineSet set, Mode mode, ClusterState state) {
    /** Its policy and Machines are read live: a cache may not show the last scale-down's deletions yet. */
    static Optional<BalancedSet> read(CachedClusters cached, LiveClusters live, MachineSet set) {
        return live.context(set.cluster(), cached.recordsOf(set.cluster()))
                .filter(context -> context.policy().balancedScaleDown()
                        && !context.cluster().paused())
                .filter(context -> !set.deleting() && context.modeOf(set.template()) != Mode.OFF)
                .map(live::complete)
                .map(state -> new BalancedSet(set, PoolMode.of(state, set.template(), set.pool()), state))
                .filter(balanced -> balanced.mode() != Mode.OFF);
    }

    static Optional<MachineSet> readSet(KubeApi api, Key key) {
        return api.firstServed(Kinds.MACHINE_SETS)
                .flatMap(sets -> api.get(sets.at(key)))
                .map(MachineSet::of);
    }

    /**
     * The replicas that the set is about to have, when a review says that they fall to so many. Outside a rollout its
     * MachineDeployment has stored that number first, so a forged review can ask for no other.
     */
    int fallsTo(int claimed) {
        boolean alone = set.revision() > 0
                && state.sets().all().stream()
                        .filter(other -> other.owner().equals(set.owner())
                                && !other.uid().equals(set.uid()))
                        .allMatch(other -> other.desired() == 0 && other.revision() < set.revision());
        return state.objects().deployments().stream()
                .filter(deployment -> alone
                        && !deployment.paused()
                        && set.owner().map(Owner::uid).equals(Optional.of(deployment.uid())))
                .findFirst()
                .map(MachineDeployment::desired)
                .orElse(claimed);
    }

    List<Machine> victims(int replicas) {
        return ScaleDownVictims.of(PlacementConstraints.of(state), state.machines(), set, replicas);
    }
}
