package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.WeightedCount;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives detached Machines back to their MachineSet, having first marked those that should go in their place. */
public final class Reattachment {
    /** Not a scale-down's mark, which is withdrawn after a few seconds: a swap on a slow API server can take longer. */
    private static final String MARK = "zonewarden.io/swap";

    private final ClusterState state;
    private final MachineSet set;
    private final List<Machine> originals;
    private final PlacementConstraints constraints;

    public Reattachment(ClusterState state, MachineSet set, List<Machine> originals) {
        this.state = state;
        this.set = set;
        this.originals = originals;
        this.constraints = PlacementConstraints.of(state);
    }

    static boolean isMarked(Machine machine) {
        return machine.annotation(Names.DELETE_MACHINE).equals(MARK) && !machine.deleting();
    }

    /** Withdraws the marks of a swap that was broken off and is no longer wanted. Ask after every proposer that swaps. */
    static Proposal cleanUp(ClusterState state) {
        MachineSetIndex pools = new MachineSetIndex(state);
        List<Command> commands = state.machines().stream()
                .filter(machine -> isMarked(machine)
                        && pools.setOf(machine)
                                .filter(set -> pools.members(set).stream()
                                                .filter(member -> !member.deleting())
                                                .count()
                                        > set.desired())
                                .isEmpty())
                .map(machine -> Command.silent(mark(machine, "")))
                .toList();
        return new Proposal(commands, List.of(), Optional.empty(), Optional.empty());
    }

    /**
     * Empty while the swap would cost the pool a Machine that it needs. Meanwhile the originals serve where they are.
     *
     * @param unwanted members that should go before any other
     * @param annotations written on each original, beside the end of its hold
     */
    Optional<List<Action>> actions(Predicate<Machine> unwanted, Map<String, String> annotations) {
        MachineSetIndex pools = new MachineSetIndex(state);
        // Machines that are being deleted, or that another has marked, go first in any case.
        List<Machine> staying = pools.members(set).stream()
                .filter(member -> !member.deleting() && (!member.markedForDeletion() || isMarked(member)))
                .toList();
        List<Machine> going =
                choose(Stream.concat(staying.stream(), originals.stream()).toList(), unwanted, this::isKept);
        long ready = state.machines().stream()
                .filter(machine -> MachineSetIndex.isReady(machine)
                        && (originals.contains(machine)
                                || (!machine.detached() && machine.pool().equals(set.pool()))))
                .count();
        int surplus = pools.members(set).size() + originals.size() - set.desired();
        long readyGoing = Stream.concat(
                        pools.members(set).stream().filter(member -> surplus > 0 && !staying.contains(member)),
                        going.stream())
                .filter(MachineSetIndex::isReady)
                .count();
        boolean takesHeld = going.stream()
                .anyMatch(
                        machine -> !machine.detached() && (Holds.since(machine).isPresent() || mayBeHeldSoon(machine)));
        if (set.paused()
                || !set.observed()
                || takesHeld
                || going.stream().anyMatch(this::isKept)
                || (readyGoing > 0 && ready - readyGoing < pools.desired(set.pool()))) {
            return Optional.empty();
        }
        List<Action> actions = new ArrayList<>();
        Stream.concat(staying.stream(), originals.stream())
                .filter(machine -> isMarked(machine) && !going.contains(machine))
                .forEach(machine -> actions.add(mark(machine, "")));
        going.stream().filter(machine -> !isMarked(machine)).forEach(machine -> actions.add(mark(machine, MARK)));
        // A set that has one Machine too many takes any marked one, so Ready originals must arrive before dead ones.
        for (Machine original : originals.stream()
                .sorted(Comparator.comparing(machine -> !MachineSetIndex.isReady(machine)))
                .toList()) {
            Map<String, String> all = new HashMap<>(Holds.releasing(original));
            all.putAll(annotations);
            actions.add(new Action.GiveBack(original, set, all));
        }
        return Optional.of(actions);
    }

    /** A member that is not Ready and may not go, so that the pool cannot do without the originals. */
    Optional<Machine> waitsFor() {
        return new MachineSetIndex(state)
                .members(set).stream()
                        .filter(member -> !member.deleting() && !MachineSetIndex.isReady(member) && isKept(member))
                        .findFirst();
    }

    /** Whoever asked for a move did not ask us to remove a Machine that was there before, and has fallen sick. */
    private boolean isKept(Machine machine) {
        boolean bystander = !machine.detached()
                && machine.health().hasNode()
                && !MachineSetIndex.isReady(machine)
                && originals.stream()
                        .flatMap(original -> Detachment.of(original).stream())
                        .anyMatch(move -> move.isMove() && machine.created().isBefore(move.since()));
        return bystander || VictimOrder.stays(machine) || machine.paused();
    }

    /** Its Node may be rebooting, or be the first sign of another outage. */
    private boolean mayBeHeldSoon(Machine machine) {
        PlacementPolicy.Outage policy = state.policy().outage();
        NodeStatus node = machine.health().node();
        return policy.holds()
                && node.down()
                && node.since().plus(policy.after()).plusSeconds(30).isAfter(state.now());
    }

    /** Those of the candidates that should go, so that no more are left than the set desires. */
    public List<Machine> choose(List<Machine> candidates, Predicate<Machine> unwanted) {
        return choose(candidates, unwanted, machine -> false);
    }

    private List<Machine> choose(List<Machine> candidates, Predicate<Machine> unwanted, Predicate<Machine> last) {
        String pool = set.pool();
        Map<String, Integer> spread =
                new HashMap<>(MachineCounts.of(state.machines()).spread(pool));
        originals.forEach(original -> spread.merge(original.zone(), 1, Integer::sum));
        Comparator<Machine> order = Comparator.<Machine, Boolean>comparing(last::test)
                .thenComparing(MachineSetIndex::isReady)
                .thenComparing(machine -> !unwanted.test(machine))
                .thenComparing(machine -> machine.health().hasNode() && !MachineSetIndex.isReady(machine))
                // The MachineSet may be acting on a standing mark this moment.
                .thenComparing(machine -> !isMarked(machine))
                .thenComparing(machine -> VictimOrder.stays(machine) || machine.paused())
                .thenComparing(
                        machine -> !constraints.policy().domain(machine.zone()).drain()
                                && !constraints.excludes(pool, machine.zone()))
                .thenComparing(
                        machine -> new WeightedCount(
                                spread.getOrDefault(machine.zone(), 0) - 1, constraints.weight(pool, machine.zone())),
                        Comparator.reverseOrder())
                .thenComparing(Machine::detached)
                .thenComparing(Reattachment::age, Comparator.reverseOrder());
        List<Machine> left = new ArrayList<>(candidates);
        List<Machine> going = new ArrayList<>();
        while (left.size() > set.desired()) {
            Machine next = Collections.min(left, order);
            left.remove(next);
            spread.merge(next.zone(), -1, Integer::sum);
            going.add(next);
        }
        return going;
    }

    private static Action mark(Machine machine, String mark) {
        return new Action.Annotate(machine, Map.of(Names.DELETE_MACHINE, mark));
    }

    /** A move or a restore creates all Machines anew, and their Nodes then tell which is the younger. */
    private static CreationOrder age(Machine machine) {
        NodeStatus node = machine.health().node();
        return new CreationOrder(
                node.up() && node.since().isAfter(Instant.EPOCH)
                        ? Collections.min(List.of(machine.created(), node.since()))
                        : machine.created(),
                machine.key().name());
    }
}
