package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PlacementRule;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.placement.rule.WeightedCount;
import java.util.Comparator;

/** The mirror image of {@link PlacementRule}: which of a pool's Machines should go first. */
public final class VictimOrder {
    /** On a Machine, with any value but "false": never moved, and the last of its domain to be scaled away. */
    public static final String STAY = "zonewarden.io/stay";

    private VictimOrder() {}

    public static boolean stays(Machine machine) {
        return machine.annotations().containsKey(STAY)
                && !machine.annotation(STAY).strip().equalsIgnoreCase("false");
    }

    /** The load that its domain would be left with: (n-1)/w of the pool. */
    static WeightedCount loadWithout(PlacementConstraints constraints, MachineCounts counts, Machine machine) {
        String pool = SpreadGroup.of(machine).pool();
        return new WeightedCount(counts.inPool(pool, machine.zone()) - 1, constraints.weight(pool, machine.zone()));
    }

    /**
     * Takes from the fullest domain of the pool, then of the revision, then of the Cluster. The order follows the
     * census as it changes.
     */
    public static Comparator<Machine> order(
            PlacementConstraints constraints, MachineCounts counts, boolean newestFirst) {
        Comparator<Machine> oldestFirst = Comparator.comparing(
                machine -> new CreationOrder(machine.created(), machine.key().name()));
        return Comparator.<Machine, WeightedCount>comparing(machine -> loadWithout(constraints, counts, machine))
                .thenComparing(machine -> revisionLoadWithout(constraints, counts, machine))
                .reversed()
                .thenComparing(VictimOrder::stays)
                .thenComparing(machine -> -counts.inCluster(machine.zone()))
                .thenComparing(newestFirst ? oldestFirst.reversed() : oldestFirst);
    }

    private static WeightedCount revisionLoadWithout(
            PlacementConstraints constraints, MachineCounts counts, Machine machine) {
        SpreadGroup group = SpreadGroup.of(machine);
        return new WeightedCount(
                counts.inRevision(group, machine.zone()) - 1, constraints.weight(group.pool(), machine.zone()));
    }
}
