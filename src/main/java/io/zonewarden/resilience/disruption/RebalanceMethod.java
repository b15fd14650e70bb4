package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Begins the moves that even out a pool, in one pool at a time. One that is held or audited does not hold up the others. */
final class RebalanceMethod implements Method {
    /** For a deletion's timeout, and for providers' templates, which are not watched. */
    static final Duration LATER = Duration.ofSeconds(30);

    private final Assessment assessment;
    private final ClusterState state;
    private final LastMoveReview lastMove;

    /** The best move of each pool, then those that could begin together with it. */
    private final Map<Machine, RebalanceMove> moves = new LinkedHashMap<>();

    private RebalanceStatus status =
            RebalanceStatus.of(RebalanceStatus.State.DISABLED, "rebalance.enabled is not true in the Cluster's policy");

    RebalanceMethod(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
        this.lastMove = new LastMoveReview(assessment);
    }

    /** Known once it has proposed. */
    RebalanceStatus status() {
        return status;
    }

    @Override
    public List<Candidate> candidates() {
        if (!state.policy().rebalance() || (lastMove.holdsUpTheNext() && !lastMove.owesDeletion())) {
            return List.of();
        }
        for (RebalanceMove best : new RebalanceMoves(assessment.constraints(), state.machines(), state.now()).next()) {
            moves.put(best.machine(), best);
            if (surges(best) && state.policy().rebalanceInterval().isZero()) {
                RebalanceMoves.plan(assessment.constraints(), state.machines(), state.now()).stream()
                        .filter(move -> move.pool().equals(best.pool()))
                        .skip(1)
                        .forEach(move -> moves.putIfAbsent(move.machine(), move));
            }
        }
        if (!lastMove.owesDeletion() && intervalLeft().isPresent()) {
            return List.of();
        }
        return moves.values().stream()
                .map(move -> new Candidate(
                        move.machine(),
                        Detachment.Cause.REBALANCE,
                        surges(move) ? Candidate.Way.DETACH : Candidate.Way.DELETE))
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        Optional<Decision> first = decisions.stream().filter(Decision::allowed).findFirst();
        if (lastMove.holdsUpTheNext()) {
            status = lastMove.follow(proposal);
            if (proposal.commands().isEmpty()) {
                // The move was recorded and its deletion never came, and it is still the one to make.
                first.filter(lastMove::isTheOneOwed)
                        .ifPresent(owed ->
                                proposal.add(Command.of(notice(owed), List.of(new Action.Delete(owed.machine())))));
            }
        } else if (first.isPresent()) {
            begin(first.get(), decisions, proposal);
        } else if (state.machines().stream()
                .flatMap(machine -> Detachment.of(machine).stream())
                .anyMatch(detachment -> detachment.cause() == Detachment.Cause.REBALANCE)) {
            status = RebalanceStatus.of(RebalanceStatus.State.MOVING, "a move is in flight");
        } else if (!decisions.isEmpty()) {
            holdBack(decisions, proposal);
        } else if (!moves.isEmpty()) {
            Duration left = intervalLeft().orElseThrow();
            status = RebalanceStatus.of(
                    RebalanceStatus.State.WAITING, "rebalance.minInterval has " + Text.duration(left) + " to run");
            proposal.recheckAfter(left);
        } else if (state.policy().rebalance()) {
            status = RebalanceStatus.of(RebalanceStatus.State.IDLE, "");
        }
    }

    private void begin(Decision first, List<Decision> decisions, Proposal proposal) {
        RebalanceMove move = moveOf(first);
        LastMove record = lastMove.recordOf(move);
        if (first.candidate().way() == Candidate.Way.DELETE) {
            proposal.add(new Command(
                    Optional.of(record), List.of(new Action.Delete(move.machine())), Optional.of(notice(first))));
        } else {
            List<Action> actions = decisions.stream()
                    .filter(decision ->
                            decision.allowed() && moveOf(decision).pool().equals(move.pool()))
                    .<Action>map(decision -> Action.Detach.of(decision.candidate(), state, Map.of()))
                    .toList();
            // A surge move is followed on its Machine, so its record serves only the interval.
            proposal.add(new Command(
                    Optional.of(record.in(LastMove.Phase.OVER)),
                    actions,
                    Optional.of(notice(first)
                            .about(actions.stream().map(Action::machine).toList()))));
        }
        Map<String, String> reasons = reasonsByPool(decisions);
        reasons.put(move.pool(), "");
        status = new RebalanceStatus(
                RebalanceStatus.State.MOVING, move.pool() + " goes first", reasons, Optional.of(move));
    }

    private void holdBack(List<Decision> decisions, Proposal proposal) {
        Set<String> told = new HashSet<>();
        decisions.stream()
                .filter(decision -> told.add(moveOf(decision).pool()))
                .forEach(decision -> proposal.add(notice(decision)));
        proposal.recheckAfter(LATER);
        boolean held = decisions.get(0).eligibility() instanceof Eligibility.Blocked;
        status = new RebalanceStatus(
                held ? RebalanceStatus.State.HELD : RebalanceStatus.State.AUDITING,
                notice(decisions.get(0)).text(),
                reasonsByPool(decisions),
                Optional.empty());
    }

    private Map<String, String> reasonsByPool(List<Decision> decisions) {
        Map<String, String> reasons = new HashMap<>();
        for (Decision decision : decisions) {
            if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
                reasons.putIfAbsent(moveOf(decision).pool(), blocked.text());
            } else if (!decision.allowed()) {
                reasons.putIfAbsent(moveOf(decision).pool(), notice(decision).text());
            }
        }
        return reasons;
    }

    /** Never delete first for a pool that has never had a replacement placed by us, or for a domain that is on trial. */
    private boolean surges(RebalanceMove move) {
        return state.policy().surge().forRebalancing()
                || move.machine().domain().isEmpty()
                || !assessment.constraints().backOffs(move.pool(), move.to()).isEmpty();
    }

    private Optional<Duration> intervalLeft() {
        return state.context()
                .lastMove()
                .map(last -> state.policy().rebalanceInterval().minus(Duration.between(last.at(), state.now())))
                .filter(left -> left.compareTo(Duration.ZERO) > 0);
    }

    private Notice notice(Decision decision) {
        return DisruptionEvents.inRebalancing(decision, moveOf(decision));
    }

    private RebalanceMove moveOf(Decision decision) {
        return Objects.requireNonNull(moves.get(decision.machine()));
    }
}
