package io.zonewarden.resilience.scaledown;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.resilience.disruption.VictimOrder;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses the Machines to mark so that a MachineSet's scale-down leaves its pool even.
 *
 * <p>A mark outranks every other reason that Cluster API has for picking a Machine. So those that it would pick anyway
 * are counted first, and marks only settle what it would have settled blind to domains.
 */
public final class ScaleDownVictims {

    /** Cluster API's order of deletion, were there no marks of ours. */
    private enum Rank {
        DELETING,
        MARKED_BY_ANOTHER,
        UPDATING_IN_PLACE,
        UNHEALTHY,
        HEALTHY;

        static Rank of(Machine machine) {
            if (machine.deleting()) {
                return DELETING;
            }
            if (machine.markedForDeletion() && !machine.markedByUs()) {
                return MARKED_BY_ANOTHER;
            }
            if (machine.updatingInPlace()) {
                return UPDATING_IN_PLACE;
            }
            return machine.health().knownUnhealthy() ? UNHEALTHY : HEALTHY;
        }
    }

    private ScaleDownVictims() {}

    /**
     * Every Machine of the set that should carry our mark once it has so many replicas, most urgent first.
     *
     * @param machines all of the Cluster's
     */
    public static List<Machine> of(
            PlacementConstraints constraints, List<Machine> machines, MachineSet set, int replicas) {
        if (set.movesMachines() || constraints.cluster().domains().isEmpty()) {
            return List.of();
        }
        List<Machine> members = machines.stream().filter(set::owns).toList();
        long uncounted = members.stream()
                .filter(machine -> set.receivesMachines() && machine.moveUnacknowledged())
                .count();
        long surplus = members.size() - uncounted - replicas;
        // What another revision's scale-down is about to take has as good as gone.
        MachineCounts counts = MachineCounts.of(machines.stream()
                .filter(machine -> set.owns(machine) || !machine.markedByUs())
                .toList());
        for (Rank rank : Rank.values()) {
            List<Machine> equals =
                    members.stream().filter(machine -> Rank.of(machine) == rank).toList();
            if (surplus < equals.size()) {
                boolean ours = rank != Rank.DELETING && rank != Rank.MARKED_BY_ANOTHER;
                return ours && surplus > 0 ? choose(constraints, counts, set, equals, surplus) : List.of();
            }
            surplus -= equals.size();
            equals.forEach(counts::remove);
        }
        return List.of();
    }

    private static List<Machine> choose(
            PlacementConstraints constraints, MachineCounts counts, MachineSet set, List<Machine> among, long count) {
        // Marks that stand are kept: Cluster API may be acting on them this moment.
        Comparator<Machine> urgency = Comparator.comparing((Machine machine) -> !machine.markedByUs())
                // Cluster API takes an unreachable Node for healthy, and might keep it in the place of one that works.
                .thenComparing(machine -> !(machine.node().down() && constraints.isOut(machine.zone())))
                .thenComparing(machine -> isWelcome(machine, constraints))
                .thenComparing(machine -> machine.zone().isEmpty());
        return new VictimOrder(constraints, counts, SpreadGroup.of(among.get(0)), set.deletesNewestFirst())
                .take(count, among, urgency);
    }

    private static boolean isWelcome(Machine machine, PlacementConstraints constraints) {
        String zone = machine.zone();
        return (constraints.cluster().domainNames().contains(zone) || constraints.justVanished(zone))
                && !constraints.cordoned(zone)
                && !constraints.excludes(machine.pool(), zone);
    }
}
