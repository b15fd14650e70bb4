package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.ledger.Reservation;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.text.Times;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Sees surge moves through, whether a drain or rebalancing began them. The old Machine is deleted once its replacement
 * is Ready, and given back if that does not come.
 */
record SurgeProposer(Settings settings) implements Proposer {
    static final String MOVED = "MachinesMoved";
    static final String FAILED = "MoveFailed";

    /** On a Machine that was given back: when. Its pool's moves pause, so that a failure is not repeated at once. */
    private static final String FAILED_AT = "zonewarden.io/move-failed";

    private static final Duration PAUSE = Duration.ofMinutes(30);

    /** Why the pool's moves are paused. */
    static Optional<String> pause(List<Machine> machines, String pool, Instant now) {
        return machines.stream()
                .filter(machine -> pausedUntil(machine).filter(now::isBefore).isPresent()
                        && machine.pool().equals(pool))
                .findFirst()
                .map(machine -> "a move of its pool has failed, and the next waits until "
                        + pausedUntil(machine).orElseThrow() + "; to try sooner, remove the annotation " + FAILED_AT
                        + " from Machine " + machine.key().name());
    }

    static Proposal endPauses(ClusterState state) {
        List<Command> commands = state.machines().stream()
                .filter(machine -> machine.annotations().containsKey(FAILED_AT)
                        && !machine.paused()
                        && pausedUntil(machine).filter(state.now()::isBefore).isEmpty())
                .map(machine -> Command.silent(new Action.Annotate(machine, Map.of(FAILED_AT, ""))))
                .toList();
        return new Proposal(commands, List.of(), Optional.empty(), Optional.empty());
    }

    @Override
    public Proposal propose(ClusterState state, Replacements replacements) {
        Map<String, List<Machine>> moving = new MachineSetIndex(state).detached(Detachment::isMove);
        if (moving.isEmpty()) {
            return Proposal.NONE;
        }
        List<Command> commands = new ArrayList<>();
        if (!DomainHealth.of(state).blind()) {
            Set<String> pools = new HashSet<>();
            moving.forEach((set, originals) -> {
                // One set of a pool at a time, as two would each count the same spare Machine.
                List<Command> its = follow(set, originals, state);
                if (!its.isEmpty() && pools.add(originals.get(0).pool())) {
                    commands.addAll(its);
                }
            });
        }
        return Proposal.timed(commands, List.of());
    }

    private List<Command> follow(String setName, List<Machine> originals, ClusterState state) {
        MachineSetIndex pools = new MachineSetIndex(state);
        Detachment first = originals.stream()
                .flatMap(machine -> Detachment.of(machine).stream())
                .min(Comparator.comparing(Detachment::since))
                .orElseThrow();
        MachineSet set = pools.currentSet(setName).orElse(null);
        List<Machine> calledOff =
                originals.stream().filter(machine -> !isWanted(machine, state)).toList();
        if (set != null && !calledOff.isEmpty()) {
            return giveBack(
                    state,
                    set,
                    calledOff,
                    member -> false,
                    Map.of(),
                    Notice.normal(
                            "MoveCancelled",
                            "The policy no longer asks for their move, so these are back in MachineSet " + setName));
        }
        Predicate<Machine> misplaced = member -> isMisplaced(member, originals, first.since());
        if (set != null && pools.members(set).stream().anyMatch(misplaced)) {
            return fail(state, set, originals, misplaced, true, "Zonewarden was not asked to place the replacement");
        }
        long finished = finished(originals, pools.poolOf(originals.get(0), first), state);
        if (finished > 0) {
            // One that is called off and has no set to go back to comes here too, and the guard tells of it.
            return originals.stream()
                    .filter(machine -> !VictimOrder.stays(machine))
                    .sorted(Comparator.comparing(MachineSetIndex::isReady))
                    .limit(finished)
                    .map(SurgeProposer::finish)
                    .toList();
        }
        if (set == null) {
            return List.of();
        }
        ReplacementCapacity capacity = new ReplacementCapacity(state, settings);
        Optional<Machine> stranded = pools.members(set).stream()
                .filter(member -> !member.deleting() && capacity.isStranded(member))
                .findFirst();
        if (stranded.isPresent()) {
            return fail(
                    state,
                    set,
                    originals.subList(0, 1),
                    capacity::isStranded,
                    false,
                    "The replacement has no Node, and " + stranded.get().zone() + " is backed off");
        }
        return first.since().plus(settings.progressDeadline()).isAfter(state.now())
                ? List.of()
                : fail(
                        state,
                        set,
                        originals,
                        member -> false,
                        true,
                        "No replacement was Ready within " + Text.duration(settings.progressDeadline())
                                + (set.blocked().isEmpty() ? "" : " (" + set.blocked() + ")"));
    }

    /** How many of the originals the pool can do without. A dead one need not wait for the places of others that are still to be moved. */
    private static long finished(List<Machine> originals, String pool, ClusterState state) {
        int spare = originals.size() - new MachineSetIndex(state).shortfall(pool);
        long stillToMove = state.machines().stream()
                .filter(member -> !member.deleting()
                        && !member.detached()
                        && member.health().node().down()
                        && state.policy().domain(member.zone()).drain()
                        && member.pool().equals(pool))
                .count();
        return Math.max(
                spare,
                Math.min(
                        originals.stream()
                                .filter(original -> !MachineSetIndex.isReady(original))
                                .count(),
                        spare + stillToMove));
    }

    /** A replacement that we were not asked to place, and that may be no better off than the Machine that it replaces. */
    private static boolean isMisplaced(Machine member, List<Machine> originals, Instant since) {
        return !member.deleting()
                && !member.detached()
                && !member.created().isBefore(since)
                && !(member.health().node().up()
                        && member.health().node().since().isBefore(since))
                && member.annotation(Reservation.ANNOTATION).isEmpty()
                && (member.domain().isEmpty()
                        || originals.stream()
                                .anyMatch(original -> original.zone().equals(member.zone())));
    }

    private static boolean isWanted(Machine machine, ClusterState state) {
        boolean asked = Detachment.of(machine).orElseThrow().cause() == Detachment.Cause.DRAIN
                ? state.policy().domain(machine.zone()).drain()
                : state.policy().rebalance();
        return asked && state.context().modeOf(machine).assigns() && !VictimOrder.stays(machine);
    }

    private static Command finish(Machine machine) {
        String reason = Detachment.of(machine).orElseThrow().cause() == Detachment.Cause.DRAIN ? MOVED : "Rebalanced";
        return Command.of(
                Notice.normal(reason, "Their replacements are Ready, so these leave " + machine.zone()),
                new Action.Delete(machine));
    }

    /** @param pauses false when the next try will differ, because the domain that failed is backed off */
    private static List<Command> fail(
            ClusterState state,
            MachineSet set,
            List<Machine> originals,
            Predicate<Machine> unwanted,
            boolean pauses,
            String why) {
        return giveBack(
                state,
                set,
                originals,
                unwanted,
                pauses
                        ? Map.of(
                                FAILED_AT,
                                state.now().truncatedTo(ChronoUnit.SECONDS).toString())
                        : Map.of(),
                Notice.warning(
                        FAILED,
                        why + ", so the replacement is removed"
                                + (pauses ? ", the pool's moves pause for " + Text.duration(PAUSE) : "")
                                + ", and these stay"));
    }

    private static List<Command> giveBack(
            ClusterState state,
            MachineSet set,
            List<Machine> originals,
            Predicate<Machine> unwanted,
            Map<String, String> annotations,
            Notice notice) {
        return new Reattachment(state, set, originals)
                .actions(unwanted, annotations).map(actions -> Command.of(notice.about(originals), actions)).stream()
                        .toList();
    }

    private static Optional<Instant> pausedUntil(Machine machine) {
        return Times.parse(machine.annotation(FAILED_AT)).map(at -> at.plus(PAUSE));
    }
}
