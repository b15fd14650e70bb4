package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.SpreadGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** How a Cluster's MachineSets stand, counted as Cluster API counts them. */
public record MachineSetIndex(ClusterState state) {
    /** It serves, and is not about to go. */
    public static boolean isReady(Machine machine) {
        return machine.health().node().up()
                && !machine.health().failed()
                && !machine.health().checkFailed()
                && !machine.deleting();
    }

    Optional<MachineSet> setOf(Machine machine) {
        return state.sets().stream().filter(set -> set.owns(machine)).findFirst();
    }

    /** The set that a detached Machine came from, unless it is gone or a rollout has passed it. */
    Optional<MachineSet> currentSet(String name) {
        return state.sets().stream()
                .filter(set -> set.key().name().equals(name) && !set.deleting() && !isRolledPast(set))
                .findFirst();
    }

    boolean isRolledPast(MachineSet set) {
        return set.owner().isPresent()
                && state.sets().stream()
                        .anyMatch(other -> other.owner().equals(set.owner()) && other.revision() > set.revision());
    }

    /** Those that are being deleted too: a MachineSet counts them, and so does not replace them. */
    List<Machine> members(MachineSet set) {
        return state.machines().stream().filter(set::owns).toList();
    }

    /** The pool that a detached Machine was in. */
    String poolOf(Machine machine, Detachment detachment) {
        return machine.deployment().isEmpty() ? "MachineSet/" + detachment.machineSet() : machine.pool();
    }

    int desired(String pool) {
        return deployment(pool)
                .map(deployment -> deployment.deleting() ? 0 : deployment.desired())
                .orElseGet(() -> sets(pool)
                        .filter(set -> !set.deleting())
                        .mapToInt(MachineSet::desired)
                        .sum());
    }

    /**
     * How many Ready Machines the pool lacks, detached ones aside. It counts none that a scale-down is about to take,
     * and none before its MachineSet calls it available.
     */
    int shortfall(String pool) {
        long ready = sets(pool)
                .mapToLong(set -> Math.min(
                        Math.min(set.available(), set.desired()),
                        members(set).stream()
                                .filter(member -> isReady(member) && !member.markedForDeletion())
                                .count()))
                .sum();
        return (int) Math.max(0, desired(pool) - ready);
    }

    /** The Machines that are detached and not yet being deleted, by the name of the set that they came from. */
    Map<String, List<Machine>> detached(Predicate<Detachment> test) {
        Map<String, List<Machine>> bySet = new TreeMap<>();
        state.machines().stream()
                .filter(machine -> !machine.deleting() && !machine.paused())
                .forEach(machine -> Detachment.of(machine)
                        .filter(test)
                        .ifPresent(
                                detachment -> bySet.computeIfAbsent(detachment.machineSet(), first -> new ArrayList<>())
                                        .add(machine)));
        return bySet;
    }

    Optional<MachineDeployment> deployment(String pool) {
        return state.deployments().stream()
                .filter(deployment -> SpreadGroup.poolOf(deployment).equals(pool))
                .findFirst();
    }

    private Stream<MachineSet> sets(String pool) {
        return state.sets().stream().filter(set -> set.pool().equals(pool));
    }
}
