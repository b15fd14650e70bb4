package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.PlacementAnnotations;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.resilience.disruption.LastMove.Phase;
import io.zonewarden.resilience.disruption.RebalanceStep.Outcome;
import io.zonewarden.resilience.disruption.RebalanceStep.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Decides one Cluster's next step. */
record Rebalancing(MoveBlockers view, Mode defaultMode, Proposer.Replacements replacements, Instant now) {
    /** A deletion that has not shown by now never will: its request has timed out. */
    static final Duration DELETION_TIMEOUT = Duration.ofSeconds(90);

    /** For a deletion's timeout, and for providers' templates, which are not watched. */
    private static final Optional<Duration> LATER = Optional.of(Duration.ofSeconds(30));

    static Rebalancing of(ClusterState state, Proposer.Replacements replacements) {
        return new Rebalancing(MoveBlockers.of(state), state.context().defaultMode(), replacements, state.now());
    }

    RebalanceStep next(Optional<LastMove> last) {
        if (last.filter(LastMove::inFlight).isPresent()) {
            return follow(last.get());
        }
        if (last.filter(move -> move.phase() == Phase.STOPPED).isPresent()) {
            return samePolicyAndSet(last.get())
                    ? new RebalanceStep.Rest(State.STOPPED, "", Optional.empty())
                    : new RebalanceStep.Amend(last.get().in(Phase.OVER));
        }
        PlacementPolicy policy = view.constraints().policy();
        List<Move> moves = policy.rebalance() ? moves().next() : List.of();
        if (moves.isEmpty()) {
            return new RebalanceStep.Rest(policy.rebalance() ? State.IDLE : State.DISABLED, "", Optional.empty());
        }
        Optional<Duration> wait = last.map(move -> policy.rebalanceInterval().minus(Duration.between(move.at(), now)))
                .filter(left -> left.compareTo(Duration.ZERO) > 0);
        return wait.isPresent() ? new RebalanceStep.Rest(State.WAITING, "", wait) : firstAllowed(moves);
    }

    /** A Machine that we did not place is never deleted first: its pool has never had a replacement placed by us. */
    boolean surges(Move move) {
        return view.constraints().policy().surge().forRebalancing()
                || move.machine().domain().isEmpty();
    }

    /** Why the move may not begin now, whatever the policy and the last move say. */
    Optional<String> restraint(Move move) {
        Budget budget = new Budget(view);
        return surges(move)
                ? budget.againstSurge(0)
                        .or(() -> SurgeProposer.pause(view.machines(), move.pool(), now))
                        .or(() -> view.onSurge(move.pool()))
                : view.on(move.pool()).or(budget::againstDeletion);
    }

    Optional<String> restraint(String pool) {
        return moves().next().stream()
                .filter(move -> move.pool().equals(pool))
                .findFirst()
                .flatMap(this::restraint);
    }

    /** The move that was recorded and whose deletion never came, if it is still the one to make. */
    Optional<RebalanceStep.Start> unfinished(LastMove last) {
        boolean owed = last.phase() == Phase.MOVING
                && view.machines().stream()
                        .anyMatch(machine -> machine.uid().equals(last.machineUid()) && !machine.deleting());
        return owed
                        && next(Optional.empty()) instanceof RebalanceStep.Start start
                        && start.record().machineUid().equals(last.machineUid())
                ? Optional.of(start)
                : Optional.empty();
    }

    /** A pool that is held or audited does not hold up the others. */
    private RebalanceStep firstAllowed(List<Move> moves) {
        List<RebalanceStep> refusals = new ArrayList<>();
        for (Move move : moves) {
            RebalanceStep step = restraint(move)
                    .map(reason -> held(move, reason))
                    .orElseGet(() -> attempt(move, view.setOf(move.pool()).orElseThrow()));
            if (step instanceof RebalanceStep.Start) {
                return step;
            }
            refusals.add(step);
        }
        return refusals.get(0);
    }

    private RebalanceStep attempt(Move move, MachineSet set) {
        Mode ofReplacement = PoolMode.of(
                        PlacementAnnotations.mode(
                                set.template(), view.constraints().policy(), defaultMode),
                        view.constraints(),
                        move.pool(),
                        view::machines,
                        now)
                .mode();
        Mode ofMachine =
                PlacementAnnotations.mode(move.machine(), view.constraints().policy(), defaultMode);
        if (ofReplacement == Mode.OFF || ofMachine == Mode.OFF) {
            return held(move, "placement is Off for it, or the mode NewPools leaves it alone");
        }
        Optional<String> objected =
                replacements.objection(move.machine(), set).or(() -> replacements.versionObjection(set));
        if (objected.isPresent()) {
            return held(move, objected.get());
        }
        LastMove record = LastMove.starting(move, set, view, now);
        return ofReplacement == Mode.AUDIT || ofMachine == Mode.AUDIT
                ? new RebalanceStep.Rest(
                        State.AUDITING, "Audit mode: would make " + record.describe() + ": " + move.reason(), LATER)
                : // A surge move is followed on its Machine, so its record serves only the interval.
                new RebalanceStep.Start(move, surges(move) ? record.in(Phase.OVER) : record);
    }

    private RebalanceStep follow(LastMove last) {
        Optional<Machine> victim = view.machines().stream()
                .filter(machine -> machine.uid().equals(last.machineUid()))
                .findFirst();
        if (victim.filter(machine -> !machine.deleting()).isPresent()
                && now.isAfter(last.at().plus(DELETION_TIMEOUT))) {
            return inconclusive(last, "the Machine was never deleted");
        }
        Map<String, Integer> spread = MachineCounts.of(view.machines()).spread(last.pool());
        Optional<String> pending =
                victim.map(machine -> "the Machine has not gone yet").or(() -> unsettled(last));
        if (pending.isEmpty()) {
            return judge(last, spread);
        }
        return last.phase() == Phase.MOVING && !moves().welcomes(last.pool(), last.to())
                ? new RebalanceStep.Amend(last.in(Phase.DISTURBED))
                : new RebalanceStep.Rest(State.MOVING, pending.get(), LATER);
    }

    /** A pool can be empty for a moment, in a rollout, and still owe a replacement. */
    private Optional<String> unsettled(LastMove last) {
        String pool = last.pool();
        boolean exists = view.machines().stream()
                        .anyMatch(machine -> SpreadGroup.of(machine).pool().equals(pool))
                || view.sets().stream().anyMatch(set -> set.uid().equals(last.setUid()) && set.desired() > 0)
                || view.deployments().stream()
                        .filter(deployment -> deployment
                                .cluster()
                                .equals(view.constraints().cluster().key()))
                        .anyMatch(deployment -> deployment.desired() > 0
                                && SpreadGroup.poolOf(deployment).equals(pool));
        return exists ? view.unsettled(pool) : Optional.empty();
    }

    private RebalanceStep judge(LastMove last, Map<String, Integer> spread) {
        Optional<Machine> replacement = view.setOf(last.pool())
                .filter(set -> set.generation() == last.setGeneration() && samePolicyAndSet(last))
                .flatMap(set -> last.replacementAmong(
                        view.machines().stream().filter(set::owns).toList()));
        if (replacement.isEmpty()) {
            return inconclusive(last, "the pool or its policy changed meanwhile");
        }
        String counts = " (before: " + counts(last.before()) + "; now: " + counts(spread) + ")";
        if (last.helpedByLandingIn(replacement.get().domain(), view.constraints())) {
            return new RebalanceStep.Finish(last.in(Phase.OVER), Outcome.HELPED, last.describe() + " helped" + counts);
        }
        if (last.phase() == Phase.DISTURBED || !moves().welcomes(last.pool(), last.to())) {
            return inconclusive(last, last.to() + " became unfit meanwhile");
        }
        return new RebalanceStep.Finish(
                last.in(Phase.STOPPED), Outcome.UNHELPFUL, last.describe() + " did not help" + counts);
    }

    private boolean samePolicyAndSet(LastMove last) {
        return last.policyDigest().equals(LastMove.policyDigest(view.constraints()))
                && view.setOf(last.pool())
                        .filter(set -> set.uid().equals(last.setUid()))
                        .isPresent();
    }

    private RebalanceMoves moves() {
        return new RebalanceMoves(view.constraints(), view.machines(), now);
    }

    private static RebalanceStep held(Move move, String reason) {
        return new RebalanceStep.Rest(State.HELD, move.pool() + " is uneven, and is left as it is: " + reason, LATER);
    }

    private static RebalanceStep inconclusive(LastMove last, String reason) {
        return new RebalanceStep.Finish(
                last.in(Phase.OVER), Outcome.INCONCLUSIVE, last.describe() + " is over: " + reason);
    }

    private static String counts(Map<String, Integer> spread) {
        return spread.entrySet().stream()
                .map(count -> (count.getKey().isEmpty() ? "(no domain)" : count.getKey()) + "=" + count.getValue())
                .collect(Collectors.joining(" "));
    }
}
