package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import java.util.Optional;

/** Rebalancing's next step in a Cluster. To work that out may take requests to the API server. */
public final class RebalancePreview {
    private final Rebalancing rebalancing;
    private final RebalanceStep step;

    RebalancePreview(ClusterState state, Proposer.Replacements replacements) {
        this.rebalancing = Rebalancing.of(state, replacements);
        this.step = RebalanceProposer.next(state, rebalancing);
    }

    public Optional<Move> nextMove() {
        return step instanceof RebalanceStep.Start start ? Optional.of(start.move()) : Optional.empty();
    }

    /** Why rebalancing would not begin a move in the pool now; "" when it would. */
    public String hindrance(String pool) {
        if (!rebalancing.view().constraints().policy().rebalance()) {
            return "rebalance.enabled is not true in the Cluster's policy";
        }
        if (step instanceof RebalanceStep.Start start) {
            return start.move().pool().equals(pool)
                    ? ""
                    : rebalancing.restraint(pool).orElse(start.move().pool() + " goes first");
        }
        if (!(step instanceof RebalanceStep.Rest rest)) {
            return "the last move has not been closed yet";
        }
        return switch (rest.state()) {
            case WAITING ->
                "rebalance.minInterval has " + Text.duration(rest.recheck().orElseThrow()) + " to run";
            case MOVING -> "a move is in flight: " + rest.reason();
            case STOPPED -> "rebalancing has stopped, as its last move did not help";
            default -> rebalancing.restraint(pool).orElse(rest.reason());
        };
    }
}
