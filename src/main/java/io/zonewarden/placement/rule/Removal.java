package io.zonewarden.placement.rule;

import io.zonewarden.capi.Machine;
import java.util.Comparator;

/** The mirror image of {@link PlacementRule}: which of a pool's Machines should go first. */
public final class Removal {
    /** On a Machine, with any value but "false": never moved, and the last of its domain to be scaled away. */
    public static final String STAY = "zonewarden.io/stay";

    private Removal() {}

    public static boolean stays(Machine machine) {
        return machine.annotations().containsKey(STAY)
                && !machine.annotation(STAY).strip().equalsIgnoreCase("false");
    }

    /** The load that its domain would be left with: (n-1)/w of the pool. */
    static Load loadWithout(Terms terms, Census census, Machine machine) {
        String pool = Group.of(machine).pool();
        return new Load(census.inPool(pool, machine.zone()) - 1, terms.weight(pool, machine.zone()));
    }

    /**
     * Takes from the fullest domain of the pool, then of the revision, then of the Cluster. The order follows the
     * census as it changes.
     */
    public static Comparator<Machine> order(Terms terms, Census census, boolean newestFirst) {
        Comparator<Machine> oldestFirst = Comparator.comparing(
                machine -> new Age(machine.created(), machine.key().name()));
        return Comparator.<Machine, Load>comparing(machine -> loadWithout(terms, census, machine))
                .thenComparing(machine -> revisionLoadWithout(terms, census, machine))
                .reversed()
                .thenComparing(Removal::stays)
                .thenComparing(machine -> -census.inCluster(machine.zone()))
                .thenComparing(newestFirst ? oldestFirst.reversed() : oldestFirst);
    }

    private static Load revisionLoadWithout(Terms terms, Census census, Machine machine) {
        Group group = Group.of(machine);
        return new Load(census.inRevision(group, machine.zone()) - 1, terms.weight(group.pool(), machine.zone()));
    }
}
