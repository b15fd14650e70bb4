package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.placement.rule.WeightedCount;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * The order in which a pool's Machines should go, for a scale-down, a move, or the return of detached ones. It is the
 * mirror image of {@link PlacementRule}, and follows the counts as they change.
 *
 * @param group the pool, and the revision that loses Machines
 */
public record VictimOrder(
        PlacementConstraints constraints, MachineCounts counts, SpreadGroup group, boolean newestFirst)
        implements Comparator<Machine> {
    /** Those that are lost whatever happens, then those that do not serve. */
    public static final Comparator<Machine> LEAST_USEFUL_FIRST =
            Comparator.comparing((Machine machine) -> !machine.deleting()).thenComparing(Machine::isReady);

    /** Takes from the fullest domain of the pool, then of the revision, then of the Cluster. */
    @Override
    public int compare(Machine one, Machine other) {
        Comparator<Machine> oldestFirst = Comparator.comparing(VictimOrder::age);
        return Comparator.comparing(this::loadWithout)
                .thenComparing(machine -> without(counts.inRevision(group, machine.zone()), machine))
                .reversed()
                .thenComparing(Machine::detached)
                .thenComparing(Machine::stays)
                .thenComparing(machine -> -counts.inCluster(machine.zone()))
                .thenComparing(newestFirst ? oldestFirst.reversed() : oldestFirst)
                .compare(one, other);
    }

    /**
     * So many of the candidates, first to go first. They are taken out of the counts.
     *
     * @param urgency what matters more to the caller than an even spread
     */
    public List<Machine> take(long count, List<Machine> candidates, Comparator<Machine> urgency) {
        List<Machine> left = new ArrayList<>(candidates);
        List<Machine> victims = new ArrayList<>();
        while (victims.size() < count) {
            Machine victim = Collections.min(left, urgency.thenComparing(this));
            left.remove(victim);
            counts.remove(group, victim);
            victims.add(victim);
        }
        return victims;
    }

    /** The load that its domain would be left with: (n-1)/w of the pool. */
    WeightedCount loadWithout(Machine machine) {
        return without(counts.inPool(group.pool(), machine.zone()), machine);
    }

    private WeightedCount without(int machines, Machine machine) {
        return new WeightedCount(machines - 1, constraints.weight(group.pool(), machine.zone()));
    }

    /** A move or a restore creates all Machines anew, and their Nodes then tell which is the younger. */
    private static CreationOrder age(Machine machine) {
        NodeStatus node = machine.node();
        boolean nodeIsOlder =
                node.up() && node.since().isAfter(Instant.EPOCH) && node.since().isBefore(machine.created());
        return new CreationOrder(nodeIsOlder ? node.since() : machine.created(), machine.name());
    }
}
