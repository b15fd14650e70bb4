package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.PlacementPolicy;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One Cluster and all that belongs to it, indexed. Whatever decides about a Cluster takes this, whether it came from the
 * caches, a live read or a file.
 */
public final class ClusterState {
    private final ClusterContext context;
    private final ClusterObjects objects;
    private final MachineSetIndex sets;
    private final Map<String, Pool> pools = new TreeMap<>();

    public ClusterState(ClusterContext context, ClusterObjects objects) {
        this.context = context;
        this.objects = objects;
        this.sets = new MachineSetIndex(objects.sets(), objects.machines());
        Map<String, MachineDeployment> deployments = new HashMap<>();
        objects.deployments().forEach(deployment -> deployments.putIfAbsent(deployment.pool(), deployment));
        Map<String, List<MachineSet>> setsByPool =
                objects.sets().stream().collect(Collectors.groupingBy(MachineSet::pool));
        Map<String, List<Machine>> machines = objects.machines().stream().collect(Collectors.groupingBy(Machine::pool));
        Stream.of(deployments.keySet(), setsByPool.keySet(), machines.keySet())
                .flatMap(Set::stream)
                .distinct()
                .forEach(name -> pools.put(
                        name,
                        new Pool(
                                name,
                                Optional.ofNullable(deployments.get(name)),
                                setsByPool.getOrDefault(name, List.of()),
                                machines.getOrDefault(name, List.of()))));
    }

    public ClusterContext context() {
        return context;
    }

    public Cluster cluster() {
        return context.cluster();
    }

    public PlacementPolicy policy() {
        return context.policy();
    }

    public Settings settings() {
        return context.settings();
    }

    public Instant now() {
        return context.now();
    }

    public ClusterObjects objects() {
        return objects;
    }

    public List<Machine> machines() {
        return objects.machines();
    }

    public MachineSetIndex sets() {
        return sets;
    }

    /** Sorted by name. */
    public Collection<Pool> pools() {
        return Collections.unmodifiableCollection(pools.values());
    }

    /** An empty one if there is none of this name. */
    public Pool pool(String name) {
        return Optional.ofNullable(pools.get(name)).orElseGet(() -> Pool.empty(name));
    }

    /** The Cluster publishes the domain, or still has a Machine there. */
    public boolean has(String domain) {
        return cluster().domainNames().contains(domain)
                || machines().stream().anyMatch(machine -> machine.zone().equals(domain));
    }

    public ClusterState with(ClusterContext other) {
        return new ClusterState(other, objects);
    }

    public ClusterState withEachMachine(UnaryOperator<Machine> change) {
        return new ClusterState(
                context,
                new ClusterObjects(
                        objects.deployments(),
                        objects.sets(),
                        machines().stream().map(change).toList(),
                        objects.lost(),
                        objects.healthChecks(),
                        objects.controlPlane(),
                        objects.details(),
                        objects.fresh()));
    }
}
