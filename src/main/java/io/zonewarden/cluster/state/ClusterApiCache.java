package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.FailureDomain;
import io.zonewarden.cluster.capi.HealthCheck;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.SizeLimit;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The cached Cluster API objects of all namespaces. */
public final class ClusterApiCache {
    private final Cache<Cluster> clusters = new Cache<>(Cluster::of, SizeLimit.LABELS, FailureDomain.LIMIT);
    private final Cache<Machine> machines = new Cache<>(Machine::of);
    private final Cache<MachineSet> sets = new Cache<>(MachineSet::of);
    private final Cache<MachineDeployment> deployments = new Cache<>(MachineDeployment::of);
    private final Cache.Index<Machine> machinesByCluster = machines.indexBy(Machine::cluster);
    private final Cache.Index<MachineSet> setsByCluster = sets.indexBy(MachineSet::cluster);
    private final Cache.Index<MachineDeployment> deploymentsByCluster = deployments.indexBy(MachineDeployment::cluster);

    private final Cache<HealthCheck> healthChecks = new Cache<>(HealthCheck::of);
    private final Cache.Index<HealthCheck> healthChecksByCluster = healthChecks.indexBy(HealthCheck::cluster);
    private final TroubledMachines troubled;

    public ClusterApiCache(Manager manager, Clock clock) {
        troubled = new TroubledMachines(clock);
        machines.listen(troubled);
        manager.informOptionally(Kinds.HEALTH_CHECKS, Selection.ALL, healthChecks);
        manager.inform(Kinds.CLUSTERS, Selection.ALL, clusters);
        manager.inform(Kinds.MACHINES, Selection.ALL, machines);
        manager.inform(Kinds.MACHINE_SETS, Selection.ALL, sets);
        manager.inform(Kinds.MACHINE_DEPLOYMENTS, Selection.ALL, deployments);
    }

    public Cache<Cluster> clusters() {
        return clusters;
    }

    public Cache<Machine> machines() {
        return machines;
    }

    public List<Machine> machinesOf(Key cluster) {
        return machinesByCluster.get(cluster);
    }

    public List<MachineSet> setsOf(Key cluster) {
        return setsByCluster.get(cluster);
    }

    public List<MachineDeployment> deploymentsOf(Key cluster) {
        return deploymentsByCluster.get(cluster);
    }

    /** Whether a Machine of the Cluster is down or detached, or lately was. It costs the same at any size. */
    public boolean isTroubled(Key cluster) {
        return troubled.anyIn(cluster);
    }

    /** See {@link ClusterObjects#lost}. */
    public List<Machine> lostOf(Key cluster) {
        return troubled.lostIn(cluster);
    }

    ClusterObjects objectsOf(Key cluster) {
        boolean fresh = clusters.fresh() && machines.fresh() && sets.fresh() && deployments.fresh();
        return new ClusterObjects(
                deploymentsOf(cluster),
                setsOf(cluster),
                machinesOf(cluster),
                lostOf(cluster),
                healthChecksByCluster.get(cluster),
                Optional.empty(),
                PoolDetails.NONE,
                fresh);
    }

    /** Tells of the Cluster of each Machine, MachineSet or MachineDeployment that changes. */
    void listen(Consumer<Key> listener) {
        machines.listenBy(Machine::cluster, listener);
        sets.listenBy(MachineSet::cluster, listener);
        deployments.listenBy(MachineDeployment::cluster, listener);
    }
}
