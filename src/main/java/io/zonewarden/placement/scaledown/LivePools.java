package io.zonewarden.placement.scaledown;

import io.zonewarden.capi.ApiVersion;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Kinds;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineReader;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.placement.Annotations;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.placement.rule.Victims;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.policy.Policies;
import java.util.List;
import java.util.Optional;

/** Reads what a scale-down depends on, all of it live: a cache may not show the last scale-down's deletions yet. */
record LivePools(KubeApi api, String version, Mode defaultMode) {

    /** @param machines all of the Cluster's */
    record Pool(MachineSet set, Terms terms, Mode mode, List<Machine> machines) {
        List<Machine> victims(int replicas) {
            return Victims.of(terms, machines, set, replicas);
        }
    }

    /** Empty when Cluster API is not installed. */
    static Optional<LivePools> served(KubeApi api, Mode defaultMode) {
        return api.firstServed(Kinds.MACHINE_SETS).map(sets -> new LivePools(api, sets.version(), defaultMode));
    }

    Optional<MachineSet> set(Key key) {
        return api.get(resource("machinesets").at(key)).map(MachineSet::of);
    }

    /** Empty unless the set's scale-downs are ours to steer, or to report on. */
    Optional<Pool> balanced(MachineSet set) {
        PlacementPolicy policy = Policies.live(api, set.cluster());
        Mode mode = Annotations.mode(set.template(), policy, defaultMode);
        if (!policy.balancedScaleDown() || mode == Mode.OFF || set.deleting()) {
            return Optional.empty();
        }
        return api.get(resource("clusters").at(set.cluster()))
                .map(Cluster::of)
                .filter(cluster -> !cluster.paused())
                .map(cluster -> new Pool(
                        set,
                        new Terms(cluster, policy, List.of()),
                        mode,
                        new MachineReader(api, resource("machines")).of(cluster.key())));
    }

    Marks marks() {
        return new Marks(api, resource("machines"));
    }

    private Resource resource(String plural) {
        return new Resource(ApiVersion.GROUP, version, plural);
    }
}
