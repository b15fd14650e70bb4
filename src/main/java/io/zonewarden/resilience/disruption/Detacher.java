package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PlacementConstraints;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides, Machine by Machine, whether one that does not work may be detached so that it is replaced elsewhere. */
final class Detacher {
    /** A MachineSet replaces a detached Machine at once, unless something stops it. */
    private static final Duration CREATION = Duration.ofSeconds(30);

    private final ClusterState state;
    private final MachineSetIndex pools;
    private final ReplacementCapacity capacity;
    private final Budget budget;
    private final Proposer.Replacements replacements;
    private final Map<String, Optional<String>> bySet = new HashMap<>();
    private int room;

    Detacher(ClusterState state, ReplacementCapacity capacity, Proposer.Replacements replacements) {
        this.state = state;
        this.pools = new MachineSetIndex(state);
        this.capacity = capacity;
        this.budget = new Budget(MoveBlockers.of(state));
        this.replacements = replacements;
        this.room = budget.detachments();
    }

    /** Why we must never take this Machine out of its pool, and the remedy. */
    static Optional<String> exemption(Machine machine, ClusterState state) {
        MachineSet set = new MachineSetIndex(state).setOf(machine).orElse(null);
        if (machine.role() == Machine.Role.MACHINE_POOL) {
            return Optional.of("its MachinePool decides where it runs; change that pool's failureDomains");
        } else if (VictimOrder.stays(machine)) {
            return Optional.of("it is annotated " + VictimOrder.STAY + "; remove that annotation");
        } else if (set == null) {
            return Optional.of("it has no MachineSet to replace it; create another Machine and delete this one");
        } else if (machine.paused() || set.paused()) {
            return Optional.of("it or its MachineSet is paused; remove the annotation " + Names.PAUSED);
        } else if (!set.template().domain().isEmpty() || set.template().hasProviderId()) {
            return Optional.of("its template fixes where it runs; remove spec.failureDomain from the template");
        }
        return Optional.of("placement is Off for it; set another mode")
                .filter(why -> modes(machine, set, state).contains(Mode.OFF));
    }

    static boolean audits(Machine machine, MachineSet set, ClusterState state) {
        return modes(machine, set, state).contains(Mode.AUDIT);
    }

    PlacementConstraints constraints() {
        return budget.view().constraints();
    }

    /** Empty when it may be detached, which then counts against the budget. */
    Optional<String> claim(Machine machine) {
        Optional<String> objection = exemption(machine, state)
                .or(() -> pools.setOf(machine)
                        .flatMap(set -> bySet.computeIfAbsent(
                                set.uid(), first -> ofSet(set).or(() -> replacements.objection(machine, set)))))
                .or(() -> Optional.of(budget.atLimit() + "; raise it").filter(why -> room <= 0))
                .or(() -> capacity.reserveFor(machine)
                        ? Optional.empty()
                        : Optional.of("no other domain is open and well for its pool"));
        room -= objection.isEmpty() ? 1 : 0;
        return objection;
    }

    /** Why the set has not created the replacements that it owes. */
    Optional<String> shortage(MachineSet set) {
        boolean waitedFor = state.machines().stream()
                .flatMap(machine -> Detachment.of(machine).stream())
                .anyMatch(detachment -> detachment.machineSet().equals(set.key().name())
                        && detachment.since().plus(CREATION).isBefore(state.now()));
        return set.createsMachines()
                        && pools.members(set).size() < set.desired()
                        && (waitedFor || !set.blocked().isEmpty())
                ? Optional.of("MachineSet " + set.key().name() + " is not creating Machines"
                        + (set.blocked().isEmpty() ? "; see its conditions and Events" : " (" + set.blocked() + ")"))
                : Optional.empty();
    }

    /** Under OnDelete, a set that a rollout has passed creates nothing, and the next set makes up for it. */
    private Optional<String> ofSet(MachineSet set) {
        boolean replaces = !set.deleting() && (set.createsMachines() || pools.isRolledPast(set));
        return replaces ? shortage(set) : Optional.of("MachineSet " + set.key().name() + " may not create Machines");
    }

    /** NewPools stands in nobody's way here: it places the replacements that an outage or a drain calls for. */
    private static List<Mode> modes(Machine machine, MachineSet set, ClusterState state) {
        return List.of(state.context().modeOf(machine), state.context().modeOf(set.template()));
    }
}
