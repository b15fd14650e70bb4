package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.disruption.RebalanceStep.Outcome;
import io.zonewarden.resilience.disruption.RebalanceStep.State;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns {@link Rebalancing}'s next step into commands and notices. */
final class RebalanceProposer implements Proposer {
    static final String BEGAN = "Rebalancing";
    static final Map<Outcome, String> ENDED = Map.of(
            Outcome.HELPED,
            "Rebalanced",
            Outcome.UNHELPFUL,
            "RebalanceStopped",
            Outcome.INCONCLUSIVE,
            "RebalanceInconclusive");

    @Override
    public Proposal propose(ClusterState state, Replacements replacements) {
        Rebalancing rebalancing = Rebalancing.of(state, replacements);
        RebalanceStep step = next(state, rebalancing);
        if (step instanceof RebalanceStep.Rest
                && state.machines().stream()
                        .flatMap(machine -> Detachment.of(machine).stream())
                        .anyMatch(detachment -> detachment.cause() == Detachment.Cause.REBALANCE)) {
            return new Proposal(List.of(), List.of(), Optional.empty(), Optional.of(State.MOVING));
        }
        if (step instanceof RebalanceStep.Rest rest) {
            List<Command> resumed = state
                    .context()
                    .recorded(MoveFormat.RECORDS)
                    .flatMap(rebalancing::unfinished)
                    .map(start -> deletion(start, Optional.empty()))
                    .stream()
                    .toList();
            List<Notice> notices = switch (rest.state()) {
                case HELD -> List.of(Notice.normal("RebalanceHeld", rest.reason()));
                case AUDITING -> List.of(Notice.normal("WouldRebalance", rest.reason()));
                default -> List.of();
            };
            return new Proposal(
                    resumed, notices, rest.recheck(), Optional.of(rest.state()).filter(any -> any != State.DISABLED));
        }
        return new Proposal(List.of(command(step, state)), List.of(), Optional.empty(), Optional.of(State.MOVING));
    }

    static RebalanceStep next(ClusterState state, Rebalancing rebalancing) {
        Optional<ClusterRecord<LastMove>> stored = state.context().stored(MoveFormat.RECORDS);
        if (stored.filter(ClusterRecord::laterFormat).isPresent()) {
            return new RebalanceStep.Rest(
                    State.HELD,
                    "ConfigMap " + stored.get().key()
                            + " is from a later release; finish the upgrade, or delete it after a rollback",
                    Optional.empty());
        }
        return stored.filter(record -> record.contents().isEmpty()).isPresent()
                ? new RebalanceStep.Amend(LastMove.unknown(state.now()))
                : rebalancing.next(stored.flatMap(record -> record.about(state.cluster())));
    }

    private static Command command(RebalanceStep step, ClusterState state) {
        if (step instanceof RebalanceStep.Start start) {
            return start.record().inFlight() ? deletion(start, Optional.of(start.record())) : surge(start, state);
        }
        if (!(step instanceof RebalanceStep.Finish finish)) {
            return Command.store(((RebalanceStep.Amend) step).record(), Optional.empty());
        }
        boolean stops = finish.outcome() == Outcome.UNHELPFUL;
        String remedy =
                ". Rebalancing has stopped in this Cluster. Find out what placed the replacement; then change the Cluster's policy, or delete the ConfigMap "
                        + state.context()
                                .stored(MoveFormat.RECORDS)
                                .orElseThrow()
                                .key() + ", to resume";
        return Command.store(
                finish.record(),
                Optional.of(new Notice(
                        stops,
                        Objects.requireNonNull(ENDED.get(finish.outcome())),
                        finish.reason() + (stops ? remedy : ""),
                        List.of())));
    }

    /** With no interval to keep, as many of the pool's moves begin together as the budget allows. */
    private static Command surge(RebalanceStep.Start start, ClusterState state) {
        MoveBlockers view = MoveBlockers.of(state);
        Move first = start.move();
        Stream<Machine> more = state.policy().rebalanceInterval().isZero()
                ? RebalanceMoves.plan(view.constraints(), view.machines(), state.now()).stream()
                        .filter(move -> move.pool().equals(first.pool()))
                        .skip(1)
                        .map(Move::machine)
                        .filter(machine -> Mode.of(machine).equals(Mode.of(first.machine())))
                : Stream.empty();
        List<Machine> machines = Stream.concat(Stream.of(first.machine()), more)
                .distinct()
                .limit(new Budget(view).surges(0))
                .toList();
        Detachment detachment =
                Detachment.from(view.setOf(first.pool()).orElseThrow(), Detachment.Cause.REBALANCE, state.now());
        String move = start.record().describe();
        return new Command(
                Optional.of(start.record()),
                machines.stream()
                        .<Action>map(machine -> new Action.Detach(machine, detachment, Map.of()))
                        .toList(),
                Optional.of(Notice.normal(
                                BEGAN,
                                "began " + move + ": " + first.reason()
                                        + ". These go once their replacements are Ready")
                        .about(machines)),
                Optional.of(Notice.warning("RebalanceFailed", "could not begin " + move)));
    }

    private static Command deletion(RebalanceStep.Start start, Optional<LastMove> record) {
        String move = start.record().describe();
        return new Command(
                record,
                List.of(new Action.Delete(start.move().machine())),
                Optional.of(Notice.normal(
                        BEGAN,
                        "began " + move + ", by deleting it: " + start.move().reason())),
                Optional.of(Notice.warning("RebalanceFailed", "could not begin " + move)));
    }
}
