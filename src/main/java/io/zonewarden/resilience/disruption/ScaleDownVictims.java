package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.platform.text.Times;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Chooses the Machines to mark so that a MachineSet's scale-down leaves its pool even.
 *
 * <p>A mark outranks every other reason that Cluster API has for picking a Machine. So those that it would pick anyway
 * are counted first, and marks only settle what it would have settled blind to domains.
 */
public final class ScaleDownVictims {
    private static final String OURS = "zonewarden.io/";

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
            if (machine.markedForDeletion() && !markedByUs(machine)) {
                return MARKED_BY_ANOTHER;
            }
            if (machine.updatingInPlace()) {
                return UPDATING_IN_PLACE;
            }
            return machine.knownUnhealthy() ? UNHEALTHY : HEALTHY;
        }
    }

    private ScaleDownVictims() {}

    /** The value of our mark. Whoever else marks the Machine overwrites it, and the mark is then theirs. */
    public static String mark(Instant now) {
        return OURS + now.truncatedTo(ChronoUnit.SECONDS);
    }

    public static boolean markedByUs(Machine machine) {
        return markedAt(machine).isPresent();
    }

    /** Empty unless the mark is ours. */
    public static Optional<Instant> markedAt(Machine machine) {
        String mark = machine.annotation(Names.DELETE_MACHINE);
        return mark.startsWith(OURS) ? Times.parse(mark.substring(OURS.length())) : Optional.empty();
    }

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
                .filter(machine -> set.owns(machine) || !markedByUs(machine))
                .toList());
        for (Rank rank : Rank.values()) {
            List<Machine> equals =
                    members.stream().filter(machine -> Rank.of(machine) == rank).toList();
            if (surplus < equals.size()) {
                boolean ours = rank != Rank.DELETING && rank != Rank.MARKED_BY_ANOTHER;
                return ours ? choose(constraints, counts, set, equals, surplus) : List.of();
            }
            surplus -= equals.size();
            equals.forEach(counts::remove);
        }
        return List.of();
    }

    private static List<Machine> choose(
            PlacementConstraints constraints, MachineCounts counts, MachineSet set, List<Machine> among, long count) {
        List<String> published = constraints.cluster().domainNames();
        // Marks that stand are kept: Cluster API may be acting on them this moment.
        Comparator<Machine> order = Comparator.<Machine, Boolean>comparing(machine -> !markedByUs(machine))
                .thenComparing(machine -> !isLost(machine, constraints))
                .thenComparing(
                        machine -> (published.contains(machine.zone()) || constraints.justVanished(machine.zone()))
                                && !constraints.cordoned(machine.zone())
                                && !constraints.excludes(machine.pool(), machine.zone()))
                .thenComparing(machine -> machine.zone().isEmpty())
                .thenComparing(VictimOrder.order(constraints, counts, set.deletesNewestFirst()));
        List<Machine> left = new ArrayList<>(among);
        List<Machine> victims = new ArrayList<>();
        while (victims.size() < count) {
            Machine victim = Collections.min(left, order);
            left.remove(victim);
            counts.remove(victim);
            victims.add(victim);
        }
        return victims;
    }

    /** Cluster API takes an unreachable Node for healthy, and might keep it in the place of one that works. */
    private static boolean isLost(Machine machine, PlacementConstraints constraints) {
        return machine.health().node().down()
                && constraints.backOffs(machine.pool(), machine.zone()).stream().anyMatch(BackOff::out);
    }
}
