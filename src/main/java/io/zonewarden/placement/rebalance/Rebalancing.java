package io.zonewarden.placement.rebalance;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.placement.Annotations;
import io.zonewarden.placement.rebalance.LastMove.Phase;
import io.zonewarden.placement.rebalance.Step.Outcome;
import io.zonewarden.placement.rebalance.Step.State;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Move;
import io.zonewarden.placement.rule.Moves;
import io.zonewarden.placement.rule.Restraints;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * Decides one Cluster's next step.
 *
 * @param objection why the set's replacement for a move would not be placed by us, for reasons outside the view
 */
record Rebalancing(
        Restraints view, Mode defaultMode, BiFunction<Move, MachineSet, Optional<String>> objection, Instant now) {
    /** A deletion that has not shown by now never will: its request has timed out. */
    static final Duration DELETION_PATIENCE = Duration.ofSeconds(90);

    // MachineSets and providers' templates are not watched, so waiting for them means looking again.
    private static final Optional<Duration> SOON = Optional.of(Duration.ofSeconds(5));
    private static final Optional<Duration> LATER = Optional.of(Duration.ofSeconds(30));

    Step next(Optional<LastMove> last) {
        if (last.filter(LastMove::inFlight).isPresent()) {
            return follow(last.get());
        }
        if (last.filter(move -> move.phase() == Phase.STOPPED).isPresent()) {
            return sameCircumstances(last.get())
                    ? new Step.Rest(State.STOPPED, "", Optional.empty())
                    : new Step.Amend(last.get().in(Phase.OVER));
        }
        PlacementPolicy policy = view.terms().policy();
        List<Move> moves = policy.rebalance() ? moves().next() : List.of();
        if (moves.isEmpty()) {
            return new Step.Rest(policy.rebalance() ? State.IDLE : State.DISABLED, "", Optional.empty());
        }
        Optional<Duration> wait = last.map(move -> policy.rebalanceInterval().minus(Duration.between(move.at(), now)))
                .filter(left -> left.compareTo(Duration.ZERO) > 0);
        return wait.isPresent() ? new Step.Rest(State.WAITING, "", wait) : firstAllowed(moves);
    }

    /** A pool that is held or audited does not hold up the others. */
    private Step firstAllowed(List<Move> moves) {
        List<Step> refusals = new ArrayList<>();
        for (Move move : moves) {
            Step step = view.on(move.pool())
                    .map(reason -> held(move, reason))
                    .orElseGet(() -> attempt(move, view.setOf(move.pool()).orElseThrow()));
            if (step instanceof Step.Start) {
                return step;
            }
            refusals.add(step);
        }
        return refusals.get(0);
    }

    private Step attempt(Move move, MachineSet set) {
        Mode ofReplacement = Annotations.mode(set.template(), view.terms().policy(), defaultMode);
        Mode ofMachine = Annotations.mode(move.machine(), view.terms().policy(), defaultMode);
        if (ofReplacement == Mode.OFF || ofMachine == Mode.OFF) {
            return held(move, "placement is Off");
        }
        Optional<String> objected = objection.apply(move, set);
        if (objected.isPresent()) {
            return held(move, objected.get());
        }
        LastMove record = LastMove.starting(move, set, view, now);
        return ofReplacement == Mode.AUDIT || ofMachine == Mode.AUDIT
                ? new Step.Rest(
                        State.AUDITING, "Audit mode: would make " + record.describe() + ": " + move.reason(), LATER)
                : new Step.Start(move, record);
    }

    private Step follow(LastMove last) {
        Optional<Machine> victim = view.machines().stream()
                .filter(machine -> machine.uid().equals(last.machineUid()))
                .findFirst();
        if (victim.filter(machine -> !machine.deleting()).isPresent()
                && now.isAfter(last.at().plus(DELETION_PATIENCE))) {
            return inconclusive(last, "the Machine was never deleted");
        }
        Map<String, Integer> spread = Census.of(view.machines()).spread(last.pool());
        Optional<String> pending =
                victim.map(machine -> "the Machine has not gone yet").or(() -> unsettled(last));
        if (pending.isEmpty()) {
            return judge(last, spread);
        }
        return last.phase() == Phase.MOVING && !moves().welcomes(last.pool(), last.to())
                ? new Step.Amend(last.in(Phase.DISTURBED))
                : new Step.Rest(State.MOVING, pending.get(), SOON);
    }

    /** A pool can be empty for a moment, in a rollout, and still owe a replacement. */
    private Optional<String> unsettled(LastMove last) {
        String pool = last.pool();
        boolean exists = view.machines().stream()
                        .anyMatch(machine -> Group.of(machine).pool().equals(pool))
                || view.sets().stream().anyMatch(set -> set.uid().equals(last.setUid()) && set.desired() > 0)
                || view.deployments().stream()
                        .filter(deployment -> deployment
                                .cluster()
                                .equals(view.terms().cluster().key()))
                        .anyMatch(deployment -> deployment.desired() > 0
                                && Group.poolOfDeployment(deployment.key().name())
                                        .equals(pool));
        return exists ? view.unsettled(pool) : Optional.empty();
    }

    private Step judge(LastMove last, Map<String, Integer> spread) {
        Optional<Machine> replacement = view.setOf(last.pool())
                .filter(set -> set.generation() == last.setGeneration() && sameCircumstances(last))
                .flatMap(set -> last.replacementAmong(
                        view.machines().stream().filter(set::owns).toList()));
        if (replacement.isEmpty()) {
            return inconclusive(last, "the pool or its policy changed meanwhile");
        }
        String counts = " (before: " + counts(last.before()) + "; now: " + counts(spread) + ")";
        if (last.helpedByLandingIn(replacement.get().domain(), view.terms())) {
            return new Step.Finish(last.in(Phase.OVER), Outcome.HELPED, last.describe() + " helped" + counts);
        }
        if (last.phase() == Phase.DISTURBED || !moves().welcomes(last.pool(), last.to())) {
            return inconclusive(last, last.to() + " became unfit meanwhile");
        }
        return new Step.Finish(last.in(Phase.STOPPED), Outcome.UNHELPFUL, last.describe() + " did not help" + counts);
    }

    private boolean sameCircumstances(LastMove last) {
        return last.circumstances().equals(LastMove.circumstances(view.terms()))
                && view.setOf(last.pool())
                        .filter(set -> set.uid().equals(last.setUid()))
                        .isPresent();
    }

    private Moves moves() {
        return new Moves(view.terms(), view.machines(), now);
    }

    private static Step held(Move move, String reason) {
        return new Step.Rest(State.HELD, move.pool() + " is uneven, and is left as it is: " + reason, LATER);
    }

    private static Step inconclusive(LastMove last, String reason) {
        return new Step.Finish(last.in(Phase.OVER), Outcome.INCONCLUSIVE, last.describe() + " is over: " + reason);
    }

    private static String counts(Map<String, Integer> spread) {
        return spread.entrySet().stream()
                .map(count -> (count.getKey().isEmpty() ? "(no domain)" : count.getKey()) + "=" + count.getValue())
                .collect(Collectors.joining(" "));
    }
}
