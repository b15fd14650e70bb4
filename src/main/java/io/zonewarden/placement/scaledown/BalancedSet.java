package io.zonewarden.placement.scaledown;

import io.zonewarden.capi.Kinds;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.Owner;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.placement.rule.Victims;
import io.zonewarden.policy.Mode;
import io.zonewarden.snapshot.ClusterContext;
import io.zonewarden.snapshot.ClusterSnapshot;
import io.zonewarden.snapshot.LiveSnapshots;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A MachineSet whose scale-downs are ours to steer, or to report on. */
record BalancedSet(MachineSet set, Mode mode, ClusterSnapshot snapshot) {
    /** All of it is read live: a cache may not show the last scale-down's deletions yet. */
    static Optional<BalancedSet> read(LiveSnapshots live, MachineSet set) {
        return live.context(set.cluster(), Map.of())
                .filter(context -> context.policy().balancedScaleDown()
                        && !context.cluster().paused())
                .filter(context -> !set.deleting() && modeOf(set, context) != Mode.OFF)
                .flatMap(context -> live.read(set.cluster()))
                .map(snapshot -> new BalancedSet(set, PoolMode.of(snapshot, set.template(), set.pool()), snapshot))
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
                && snapshot.sets().stream()
                        .filter(other -> other.owner().equals(set.owner())
                                && !other.uid().equals(set.uid()))
                        .allMatch(other -> other.desired() == 0 && other.revision() < set.revision());
        return snapshot.deployments().stream()
                .filter(deployment -> alone
                        && !deployment.paused()
                        && set.owner().map(Owner::uid).equals(Optional.of(deployment.uid())))
                .findFirst()
                .map(MachineDeployment::desired)
                .orElse(claimed);
    }

    List<Machine> victims(int replicas) {
        return Victims.of(Terms.of(snapshot), snapshot.machines(), set, replicas);
    }

    private static Mode modeOf(MachineSet set, ClusterContext context) {
        return Mode.of(set.template()).orElse(context.mode());
    }
}
