package io.zonewarden.placement.rule;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.Names;
import io.zonewarden.health.BackOff;
import io.zonewarden.text.Times;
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
public final class Victims {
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

    private Victims() {}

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
    public static List<Machine> of(Terms terms, List<Machine> machines, MachineSet set, int replicas) {
        if (set.movesMachines() || terms.cluster().domains().isEmpty()) {
            return List.of();
        }
        List<Machine> members = machines.stream().filter(set::owns).toList();
        long uncounted = members.stream()
                .filter(machine -> set.receivesMachines() && machine.moveUnacknowledged())
                .count();
        long surplus = members.size() - uncounted - replicas;
        // What another revision's scale-down is about to take has as good as gone.
        Census census = Census.of(machines.stream()
                .filter(machine -> set.owns(machine) || !markedByUs(machine))
                .toList());
        for (Rank rank : Rank.values()) {
            List<Machine> equals =
                    members.stream().filter(machine -> Rank.of(machine) == rank).toList();
            if (surplus < equals.size()) {
                boolean ours = rank != Rank.DELETING && rank != Rank.MARKED_BY_ANOTHER;
                return ours ? choose(terms, census, set, equals, surplus) : List.of();
            }
            surplus -= equals.size();
            equals.forEach(census::remove);
        }
        return List.of();
    }

    private static List<Machine> choose(Terms terms, Census census, MachineSet set, List<Machine> among, long count) {
        List<String> published = terms.cluster().domainNames();
        // Marks that stand are kept: Cluster API may be acting on them this moment.
        Comparator<Machine> order = Comparator.<Machine, Boolean>comparing(machine -> !markedByUs(machine))
                .thenComparing(machine -> !isLost(machine, terms))
                .thenComparing(machine -> (published.contains(machine.zone()) || terms.justVanished(machine.zone()))
                        && !terms.cordoned(machine.zone())
                        && !terms.excludes(machine.pool(), machine.zone()))
                .thenComparing(machine -> machine.zone().isEmpty())
                .thenComparing(Removal.order(terms, census, set.deletesNewestFirst()));
        List<Machine> left = new ArrayList<>(among);
        List<Machine> victims = new ArrayList<>();
        while (victims.size() < count) {
            Machine victim = Collections.min(left, order);
            left.remove(victim);
            census.remove(victim);
            victims.add(victim);
        }
        return victims;
    }

    /** Cluster API takes an unreachable Node for healthy, and might keep it in the place of one that works. */
    private static boolean isLost(Machine machine, Terms terms) {
        return machine.health().node().down()
                && terms.backOffs(machine.pool(), machine.zone()).stream().anyMatch(BackOff::out);
    }
}
