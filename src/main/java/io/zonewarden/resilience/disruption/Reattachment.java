package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives detached Machines back to their MachineSet, having first marked those that should go in their place. */
public record Reattachment(
        PlacementConstraints constraints, ClusterState state, MachineSet set, List<Machine> originals) {
    /** Not a scale-down's mark, which is withdrawn after a few seconds: a reattachment on a slow API server can take longer. */
    private static final String MARK = "zonewarden.io/swap";

    static boolean isMarked(Machine machine) {
        return machine.annotation(Names.DELETE_MACHINE).equals(MARK) && !machine.deleting();
    }

    /** Withdraws the marks of a reattachment that was broken off and is no longer wanted. Ask after every step that reattaches. */
    static void withdrawIdleMarks(ClusterState state, Proposal proposal) {
        for (Machine machine : state.machines()) {
            if (isMarked(machine)
                    && state.sets()
                            .of(machine)
                            .filter(set -> state.sets().members(set).stream()
                                            .filter(member -> !member.deleting())
                                            .count()
                                    > set.desired())
                            .isEmpty()) {
                proposal.add(Command.silent(Action.markForDeletion(machine, "")));
            }
        }
    }

    /**
     * Empty while it would cost the pool a Machine that it needs. Meanwhile the originals serve where they are.
     *
     * @param unwanted members that should go before any other
     * @param annotations written on each original, beside the end of its hold
     */
    Optional<Command> command(Predicate<Machine> unwanted, Map<String, String> annotations, Notice done) {
        List<Machine> members = state.sets().members(set);
        List<Machine> staying = staying();
        List<Machine> going = going(unwanted);
        long ready = state.machines().stream()
                .filter(machine -> machine.isReady()
                        && (originals.contains(machine)
                                || (!machine.detached() && machine.pool().equals(set.pool()))))
                .count();
        int surplus = members.size() + originals.size() - set.desired();
        long readyGoing = Stream.concat(
                        members.stream().filter(member -> surplus > 0 && !staying.contains(member)), going.stream())
                .filter(Machine::isReady)
                .count();
        boolean takesHeld = going.stream()
                .anyMatch(
                        machine -> !machine.detached() && (Holds.since(machine).isPresent() || mayBeHeldSoon(machine)));
        if (set.paused()
                || !set.observed()
                || takesHeld
                || going.stream().anyMatch(this::isKept)
                || (readyGoing > 0
                        && ready - readyGoing < state.pool(set.pool()).desired())) {
            return Optional.empty();
        }
        List<Action> actions = new ArrayList<>();
        Stream.concat(staying.stream(), originals.stream())
                .filter(machine -> isMarked(machine) && !going.contains(machine))
                .forEach(machine -> actions.add(Action.markForDeletion(machine, "")));
        going.stream()
                .filter(machine -> !isMarked(machine))
                .forEach(machine -> actions.add(Action.markForDeletion(machine, MARK)));
        // A set that has one Machine too many takes any marked one, so Ready originals must arrive before dead ones.
        for (Machine original : originals.stream()
                .sorted(Comparator.comparing(machine -> !machine.isReady()))
                .toList()) {
            Map<String, String> all = new HashMap<>(Holds.releasing(original));
            all.putAll(annotations);
            actions.add(new Action.GiveBack(original, set, all));
        }
        return Optional.of(Command.of(done.about(originals), actions));
    }

    /** Those that would go in the originals' place. */
    List<Machine> going(Predicate<Machine> unwanted) {
        return choose(Stream.concat(staying().stream(), originals.stream()).toList(), unwanted, this::isKept);
    }

    /** Machines that are being deleted, or that another has marked, go first in any case. */
    private List<Machine> staying() {
        return state.sets().members(set).stream()
                .filter(member -> !member.deleting() && (!member.markedForDeletion() || isMarked(member)))
                .toList();
    }

    /** A member that is not Ready and may not go, so that the pool cannot do without the originals. */
    Optional<Machine> waitsFor() {
        return state.sets().members(set).stream()
                .filter(member -> !member.deleting() && !member.isReady() && isKept(member))
                .findFirst();
    }

    /** Whoever asked for a move did not ask us to remove a Machine that was there before, and has fallen sick. */
    private boolean isKept(Machine machine) {
        boolean bystander = !machine.detached()
                && machine.health().hasNode()
                && !machine.isReady()
                && originals.stream()
                        .flatMap(original -> Detachment.of(original).stream())
                        .anyMatch(move ->
                                move.cause().isMove() && machine.created().isBefore(move.since()));
        return bystander || machine.stays() || machine.paused();
    }

    /** Its Node may be rebooting, or be the first sign of another outage. */
    private boolean mayBeHeldSoon(Machine machine) {
        PlacementPolicy.OutageSpec policy = state.policy().outage();
        NodeStatus node = machine.node();
        return policy.holds()
                && node.down()
                && node.since().plus(policy.after()).plusSeconds(30).isAfter(state.now());
    }

    /** Those of the candidates that should go, so that no more are left than the set desires. */
    public List<Machine> choose(List<Machine> candidates, Predicate<Machine> unwanted) {
        return choose(candidates, unwanted, machine -> false);
    }

    private List<Machine> choose(List<Machine> candidates, Predicate<Machine> unwanted, Predicate<Machine> last) {
        SpreadGroup group = new SpreadGroup(set.pool(), set.uid());
        MachineCounts counts = MachineCounts.of(state.pool(set.pool()).machines());
        originals.forEach(original -> counts.add(group, original));
        Comparator<Machine> urgency = Comparator.<Machine, Boolean>comparing(last::test)
                .thenComparing(VictimOrder.LEAST_USEFUL_FIRST)
                .thenComparing(machine -> !unwanted.test(machine))
                .thenComparing(machine -> machine.health().hasNode() && !machine.isReady())
                // The MachineSet may be acting on a standing mark this moment.
                .thenComparing(machine -> !isMarked(machine))
                .thenComparing(machine -> machine.stays() || machine.paused())
                .thenComparing(machine -> !state.policy().domain(machine.zone()).drain()
                        && !constraints.excludes(set.pool(), machine.zone()))
                .thenComparing(replacementsFirst());
        return new VictimOrder(constraints, counts, group, true)
                .take(candidates.size() - set.desired(), candidates, urgency);
    }

    /**
     * Those that an Outage names, then those that are younger than the originals' absence. A pool that has shrunk
     * meanwhile is better left even.
     */
    private Comparator<Machine> replacementsFirst() {
        List<OutageStatus> outages = state.context().outages().values().stream()
                .filter(Outage::isOpen)
                .map(Outage::status)
                .toList();
        boolean shrunk =
                outages.stream().anyMatch(outage -> outage.pools().getOrDefault(set.pool(), 0) > set.desired());
        Instant left = originals.stream()
                .flatMap(original -> Detachment.of(original).stream())
                .map(Detachment::since)
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
        return Comparator.comparing((Machine machine) -> shrunk
                        || outages.stream()
                                .noneMatch(outage -> outage.replacements().containsKey(machine.name())))
                .thenComparing(machine ->
                        shrunk || machine.detached() || machine.created().isBefore(left));
    }
}
