package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.records.MoveFormat;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.WeightedCount;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Follows a rebalancing move that deleted first, by its record, and judges whether it helped. */
final class LastMoveReview {
    /** A deletion that has not shown by now never will: its request has timed out. */
    static final Duration DELETION_TIMEOUT = Duration.ofSeconds(90);

    private final Assessment assessment;
    private final ClusterState state;
    private final Optional<ClusterRecord<LastMove>> stored;
    private final LastMove last;

    LastMoveReview(Assessment assessment) {
        this.assessment = assessment;
        state = assessment.state();
        stored = state.context().records().get(MoveFormat.RECORDS);
        last = state.context().recorded(MoveFormat.RECORDS);
    }

    boolean holdsUpTheNext() {
        return last.phase() != LastMove.Phase.OVER
                || stored.filter(record -> record.contents().isEmpty()).isPresent();
    }

    boolean owesDeletion() {
        return last.phase() == LastMove.Phase.MOVING
                && victim().filter(machine -> !machine.deleting()).isPresent();
    }

    boolean isTheOneOwed(Decision decision) {
        return owesDeletion()
                && decision.machine().uid().equals(last.machineUid())
                && decision.candidate().way() == Candidate.Way.DELETE;
    }

    /** Of a move that begins now. */
    LastMove recordOf(RebalanceMove move) {
        MachineSet set = state.sets().of(move.machine()).orElseThrow();
        long others = LastMove.checksum(state.sets().members(set)) - LastMove.checksum(List.of(move.machine()));
        return new LastMove(
                LastMove.Phase.MOVING,
                state.now(),
                move.machine().name(),
                move.machine().uid(),
                move.pool(),
                move.from(),
                move.to(),
                spreadOf(move.pool()),
                others,
                set.uid(),
                set.generation(),
                LastMove.policyDigest(state.policy(), state.cluster()));
    }

    /** For a record that holds up the next move. */
    RebalanceStatus follow(Proposal proposal) {
        ClusterRecord<LastMove> record = stored.orElseThrow();
        if (record.laterFormat()) {
            proposal.add(Notice.of(EventReason.REBALANCE_HELD, record.whyUnreadable()));
            return RebalanceStatus.of(RebalanceStatus.State.HELD, record.whyUnreadable());
        }
        if (record.contents().isEmpty()) {
            return close(LastMove.unknown(state.now()), Optional.empty(), proposal);
        }
        if (last.phase() == LastMove.Phase.STOPPED) {
            return samePolicyAndSet().isPresent()
                    ? RebalanceStatus.of(
                            RebalanceStatus.State.STOPPED, "rebalancing has stopped, as its last move did not help")
                    : close(last.in(LastMove.Phase.OVER), Optional.empty(), proposal);
        }
        if (victim().filter(machine -> !machine.deleting()).isPresent()
                && state.now().isAfter(last.at().plus(DELETION_TIMEOUT))) {
            return inconclusive("the Machine was never deleted", proposal);
        }
        if (!(pending() instanceof Eligibility.Blocked pending)) {
            return judge(proposal);
        }
        if (last.phase() == LastMove.Phase.MOVING && !targetIsFit()) {
            return close(last.in(LastMove.Phase.DISTURBED), Optional.empty(), proposal);
        }
        proposal.recheckAfter(RebalanceMethod.LATER);
        return RebalanceStatus.of(RebalanceStatus.State.MOVING, "a move is in flight: " + pending.text());
    }

    private Eligibility pending() {
        if (victim().isPresent()) {
            return Eligibility.blocked(BlockReason.POOL_UNSETTLED, "the Machine has not gone yet");
        }
        Pool pool = state.pool(last.pool());
        // A pool can be empty for a moment, in a rollout, and still owe a replacement.
        boolean exists = !pool.machinesAndDetached().isEmpty()
                || pool.desired() > 0
                || pool.sets().stream().anyMatch(set -> set.uid().equals(last.setUid()) && set.desired() > 0);
        return exists ? new MoveBlockers(assessment).ofPool(pool, machine -> false) : Eligibility.allowed();
    }

    private RebalanceStatus judge(Proposal proposal) {
        Optional<Machine> replacement = samePolicyAndSet()
                .filter(set -> set.generation() == last.setGeneration())
                .flatMap(set -> last.replacementAmong(state.sets().members(set)));
        if (replacement.isEmpty()) {
            return inconclusive("the pool or its policy changed meanwhile", proposal);
        }
        if (helpedByLandingIn(replacement.get().domain())) {
            return close(
                    last.in(LastMove.Phase.OVER),
                    Optional.of(DisruptionEvents.rebalanced(last, spreadOf(last.pool()))),
                    proposal);
        }
        if (last.phase() == LastMove.Phase.DISTURBED || !targetIsFit()) {
            return inconclusive(last.to() + " became unfit meanwhile", proposal);
        }
        return close(
                last.in(LastMove.Phase.STOPPED),
                Optional.of(DisruptionEvents.rebalanceStopped(
                        last, spreadOf(last.pool()), stored.orElseThrow().key())),
                proposal);
    }

    /** By the rule that chose the move. The domain need not be the expected one. */
    private boolean helpedByLandingIn(String domain) {
        PlacementConstraints constraints = assessment.constraints();
        WeightedCount source = new WeightedCount(
                last.before().getOrDefault(last.from(), 0) - 1, constraints.weight(last.pool(), last.from()));
        WeightedCount target =
                new WeightedCount(last.before().getOrDefault(domain, 0), constraints.weight(last.pool(), domain));
        return constraints.domainsFor(last.pool()).contains(domain) && target.compareTo(source) < 0;
    }

    /** The pool's set, unless it or the policy has changed since the move began. */
    private Optional<MachineSet> samePolicyAndSet() {
        return state.pool(last.pool())
                .onlySet()
                .filter(set -> set.uid().equals(last.setUid())
                        && last.policyDigest().equals(LastMove.policyDigest(state.policy(), state.cluster())));
    }

    private boolean targetIsFit() {
        return new RebalanceMoves(assessment.constraints(), state.machines(), state.now())
                .welcomes(last.pool(), last.to());
    }

    private Optional<Machine> victim() {
        return state.machines().stream()
                .filter(machine -> machine.uid().equals(last.machineUid()))
                .findFirst();
    }

    private Map<String, Integer> spreadOf(String pool) {
        return MachineCounts.of(state.pool(pool).machines()).spread(pool);
    }

    private RebalanceStatus inconclusive(String why, Proposal proposal) {
        return close(
                last.in(LastMove.Phase.OVER), Optional.of(DisruptionEvents.rebalanceInconclusive(last, why)), proposal);
    }

    private static RebalanceStatus close(LastMove record, Optional<Notice> done, Proposal proposal) {
        proposal.add(Command.store(record, done));
        return RebalanceStatus.of(RebalanceStatus.State.MOVING, "the last move has not been closed yet");
    }
}
