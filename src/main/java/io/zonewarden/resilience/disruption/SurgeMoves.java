package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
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
final class SurgeMoves {
    private static final Duration PAUSE = Duration.ofMinutes(30);

    private final Assessment assessment;
    private final ClusterState state;

    SurgeMoves(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
    }

    /** Until when the moves of this Machine's pool pause, since its own failed. */
    static Optional<Instant> pausedUntil(Machine machine) {
        return Times.parse(machine.annotation(Marks.MOVE_FAILED)).map(at -> at.plus(PAUSE));
    }

    void endPauses(Proposal proposal) {
        for (Machine machine : state.machines()) {
            if (pausedUntil(machine).filter(state.now()::isBefore).isPresent()) {
                proposal.recheckAfter(Duration.ofMinutes(1));
            } else if (machine.annotations().containsKey(Marks.MOVE_FAILED) && !machine.paused()) {
                proposal.add(Command.silent(new Action.Annotate(machine, Map.of(Marks.MOVE_FAILED, ""))));
            }
        }
    }

    void seeThrough(Proposal proposal) {
        Set<String> pools = new HashSet<>();
        assessment.detached(Detachment.Cause::isMove).forEach((set, originals) -> {
            proposal.recheckSoon();
            List<Command> commands = assessment.health().blind() ? List.of() : follow(set, originals);
            // One set of a pool at a time, as two would each count the same spare Machine.
            if (!commands.isEmpty() && pools.add(originals.get(0).pool())) {
                commands.forEach(proposal::add);
            }
        });
    }

    private List<Command> follow(String setName, List<Machine> originals) {
        Detachment first = originals.stream()
                .flatMap(machine -> Detachment.of(machine).stream())
                .min(Comparator.comparing(Detachment::since))
                .orElseThrow();
        MachineSet set = state.sets().current(setName).orElse(null);
        List<Machine> calledOff =
                originals.stream().filter(machine -> !isWanted(machine)).toList();
        if (set != null && !calledOff.isEmpty()) {
            return giveBack(set, calledOff, member -> false, Map.of(), DisruptionEvents.moveCancelled(setName));
        }
        // A replica whose cache did not show the move yet has placed its replacement like any other.
        boolean missedItsDomain = !first.to().isEmpty()
                && set != null
                && state.sets().members(set).stream()
                        .noneMatch(member -> member.zone().equals(first.to())
                                && !member.created().isBefore(first.since()));
        Predicate<Machine> misplaced = member -> isMisplaced(member, originals, first.since())
                || (missedItsDomain && member.joining() && !member.created().isBefore(first.since()));
        if (set != null && state.sets().members(set).stream().anyMatch(misplaced)) {
            return failAndPause(set, originals, misplaced, "Zonewarden was not asked to place the replacement");
        }
        Pool pool = state.pool(first.poolOf(originals.get(0)));
        // An autoscaler makes a pool look whole by removing a replacement that failed, and lowering its replicas.
        long younger = pool.machines().stream()
                .filter(member -> member.isReady() && !member.created().isBefore(first.since()))
                .count();
        long spare = Math.min(spare(originals, pool), set == null ? originals.size() : younger);
        if (spare > 0 && !missedItsDomain) {
            // One that is called off and has no set to go back to comes here too, and the guard tells of it.
            return originals.stream()
                    .filter(machine -> !machine.stays())
                    .sorted(VictimOrder.LEAST_USEFUL_FIRST)
                    .limit(spare)
                    .map(machine -> Command.of(
                            DisruptionEvents.moved(causeOf(machine), machine.zone()), new Action.Delete(machine)))
                    .toList();
        }
        return set == null ? List.of() : giveUpIfStuck(set, originals, first.since());
    }

    private List<Command> giveUpIfStuck(MachineSet set, List<Machine> originals, Instant since) {
        for (Machine member : state.sets().members(set)) {
            if (!member.deleting() && assessment.isStranded(member)) {
                // No pause: the next try avoids the domain that failed.
                return giveBack(
                        set,
                        originals.subList(0, 1),
                        assessment::isStranded,
                        Map.of(),
                        DisruptionEvents.moveFailed(
                                "The replacement has no Node, and " + member.zone()
                                        + (assessment
                                                        .constraints()
                                                        .backOffs(member.pool(), member.zone())
                                                        .isEmpty()
                                                ? " is out"
                                                : " is backed off"),
                                Optional.empty()));
            }
        }
        Duration deadline = state.settings().progressDeadline();
        if (since.plus(deadline).isAfter(state.now())
                || state.sets().members(set).stream().anyMatch(assessment::isProvisioning)) {
            return List.of();
        }
        return failAndPause(
                set,
                originals,
                member -> false,
                "No replacement was Ready within " + Text.duration(deadline)
                        + (set.blocked().isEmpty() ? "" : " (" + set.blocked() + ")"));
    }

    /**
     * How many of the originals the pool can do without. Dead members that the drain has yet to move make it short. That
     * must not keep a dead original, whose place in the budget they are waiting for.
     */
    private long spare(List<Machine> originals, Pool pool) {
        int spare = originals.size() - pool.shortfall();
        long deadOriginals =
                originals.stream().filter(original -> !original.isReady()).count();
        long stillToMove = pool.machines().stream()
                .filter(member -> !member.deleting()
                        && member.node().down()
                        && state.policy().domain(member.zone()).drain())
                .count();
        return Math.max(spare, Math.min(deadOriginals, spare + stillToMove));
    }

    /** A replacement that we were not asked to place, and that may be no better off than the Machine that it replaces. */
    private static boolean isMisplaced(Machine member, List<Machine> originals, Instant since) {
        return !member.deleting()
                && !member.detached()
                && !member.created().isBefore(since)
                && !(member.node().up() && member.node().since().isBefore(since))
                && member.annotation(Marks.RESERVATION).isEmpty()
                && (member.domain().isEmpty()
                        || originals.stream()
                                .anyMatch(original -> original.zone().equals(member.zone())));
    }

    private boolean isWanted(Machine machine) {
        return RemovalGuard.isAskedFor(state, causeOf(machine), machine)
                && state.context().modeOf(machine).assigns()
                && !machine.stays();
    }

    private static Detachment.Cause causeOf(Machine machine) {
        return Detachment.of(machine).orElseThrow().cause();
    }

    private List<Command> failAndPause(
            MachineSet set, List<Machine> originals, Predicate<Machine> unwanted, String why) {
        String now = state.now().truncatedTo(ChronoUnit.SECONDS).toString();
        return giveBack(
                set,
                originals,
                unwanted,
                Map.of(Marks.MOVE_FAILED, now),
                DisruptionEvents.moveFailed(why, Optional.of(PAUSE)));
    }

    private List<Command> giveBack(
            MachineSet set,
            List<Machine> originals,
            Predicate<Machine> unwanted,
            Map<String, String> annotations,
            Notice done) {
        return new Reattachment(assessment.constraints(), state, set, originals)
                .command(unwanted, annotations, done).stream().toList();
    }
}
