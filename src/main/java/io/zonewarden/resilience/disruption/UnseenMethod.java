package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.state.ClusterState;
import java.util.List;

/**
 * Holds the workers of a Cluster whose Nodes cannot be seen. If a zone fails meanwhile, its health checks delete its
 * Machines in the very moment that they see them again, which is before we can.
 */
record UnseenMethod(Assessment assessment) implements Method {
    @Override
    public List<Candidate> candidates() {
        ClusterState state = assessment.state();
        if (!state.policy().outage().holds() || !assessment.health().blind()) {
            return List.of();
        }
        return state.machines().stream()
                .filter(machine -> machine.health().hasNode()
                        && !machine.detached()
                        && !machine.paused()
                        && !Holds.holding(machine, Holds.Reason.UNSEEN, state.now())
                                .isEmpty())
                .map(machine -> new Candidate(machine, Detachment.Cause.OUTAGE, Candidate.Way.HOLD))
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        for (Decision decision : decisions) {
            if (!(decision.eligibility() instanceof Eligibility.Blocked)) {
                proposal.carryOut(
                        decision,
                        OutageEvents.unseen(decision),
                        () -> List.of(new Action.Hold(
                                decision.machine(),
                                Holds.Reason.UNSEEN,
                                assessment.state().now())));
            }
        }
    }
}
