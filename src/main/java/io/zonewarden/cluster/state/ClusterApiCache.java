package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.FailureDomain;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Informer;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.SizeLimit;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The cached Cluster API objects of all namespaces. */
public final class ClusterApiCache {
    private final Informer<Cluster> clusters;
    private final Informer<Machine> machines;
    private final Informer<MachineSet> sets;
    private final Informer<MachineDeployment> deployments;
    private final Map<Key, Map<Key, Machine>> machinesByCluster;
    private final Map<Key, Map<Key, MachineSet>> setsByCluster;
    private final Map<Key, Map<Key, MachineDeployment>> deploymentsByCluster;

    public ClusterApiCache(Manager manager) {
        clusters = manager.inform(
                Kinds.CLUSTERS, Selection.ALL, new Cache<>(Cluster::of, SizeLimit.LABELS, FailureDomain.LIMIT));
        machines = manager.inform(Kinds.MACHINES, Selection.ALL, new Cache<>(Machine::of));
        sets = manager.inform(Kinds.MACHINE_SETS, Selection.ALL, new Cache<>(MachineSet::of));
        deployments = manager.inform(Kinds.MACHINE_DEPLOYMENTS, Selection.ALL, new Cache<>(MachineDeployment::of));
        machinesByCluster = index(machines.cache(), Machine::cluster);
        setsByCluster = index(sets.cache(), MachineSet::cluster);
        deploymentsByCluster = index(deployments.cache(), MachineDeployment::cluster);
    }

    public Informer<Cluster> clusters() {
        return clusters;
    }

    public Informer<Machine> machines() {
        return machines;
    }

    public Informer<MachineSet> sets() {
        return sets;
    }

    public Informer<MachineDeployment> deployments() {
        return deployments;
    }

    public List<Machine> machinesOf(Key cluster) {
        return List.copyOf(machinesByCluster.getOrDefault(cluster, Map.of()).values());
    }

    public List<MachineSet> setsOf(Key cluster) {
        return List.copyOf(setsByCluster.getOrDefault(cluster, Map.of()).values());
    }

    public List<MachineDeployment> deploymentsOf(Key cluster) {
        return List.copyOf(deploymentsByCluster.getOrDefault(cluster, Map.of()).values());
    }

    public boolean fresh() {
        return clusters.fresh() && machines.fresh() && deployments.fresh();
    }

    private static <T> Map<Key, Map<Key, T>> index(Cache<T> cache, Function<T, Key> clusterOf) {
        Map<Key, Map<Key, T>> index = new ConcurrentHashMap<>();
        cache.listen((key, before, after) -> {
            if (after != null) {
                index.computeIfAbsent(clusterOf.apply(after), cluster -> new ConcurrentHashMap<>())
                        .put(key, after);
            }
            if (before != null && (after == null || !clusterOf.apply(after).equals(clusterOf.apply(before)))) {
                index.computeIfPresent(clusterOf.apply(before), (cluster, members) -> {
                    members.remove(key);
                    return members.isEmpty() ? null : members;
                });
            }
        });
        return index;
    }
}
