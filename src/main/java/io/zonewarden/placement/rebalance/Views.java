package io.zonewarden.placement.rebalance;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Kinds;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.MachineReader;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.health.BackOffs;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Selection;
import io.zonewarden.placement.rule.Moves;
import io.zonewarden.placement.rule.Restraints;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.Policies;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Reads what rebalancing decides on: cheaply, to see whether there is anything to do, and live before doing it. */
record Views(Fleet fleet, Policies policies, BackOffs backOffs, KubeApi api, String namespace) {

    /** From the caches, but for the MachineSets, which are listed only if they could matter. */
    Restraints cached(Cluster cluster, boolean followingAMove, Instant now) {
        Key key = cluster.key();
        Terms terms = new Terms(cluster, policies.of(key), backOffs.of(key));
        List<Machine> machines = fleet.machinesOf(key);
        boolean setsMatter = followingAMove
                || (terms.policy().rebalance()
                        && !new Moves(terms, machines, now).next().isEmpty());
        return new Restraints(terms, machines, setsMatter ? sets(cluster) : List.of(), fleet.deploymentsOf(key));
    }

    /** Empty when the Cluster has gone. */
    Optional<Restraints> live(Cluster cached) {
        Key key = cached.key();
        return api.get(cached.version().resource("clusters").at(key))
                .map(Cluster::of)
                .map(cluster -> new Restraints(
                        new Terms(
                                cluster,
                                Policies.live(api, key),
                                BackOffs.read(api, namespace).apply(cluster)),
                        new MachineReader(api, cluster.version().resource("machines")).of(key),
                        sets(cluster),
                        api.list(
                                cluster.version().resource("machinedeployments"),
                                Selection.in(key.namespace()),
                                MachineDeployment::of)));
    }

    boolean isGone(Key cluster) {
        return api.firstServed(Kinds.CLUSTERS)
                .filter(clusters -> api.get(clusters.at(cluster)).isEmpty())
                .isPresent();
    }

    private List<MachineSet> sets(Cluster cluster) {
        return api.list(
                cluster.version().resource("machinesets"),
                Selection.in(cluster.key().namespace()),
                MachineSet::of);
    }
}
