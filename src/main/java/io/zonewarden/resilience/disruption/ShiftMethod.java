package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Duration;
import java.util.List;

/** Has all the workers of a shifted domain replaced at once. They serve on until their pods have left, and are kept. */
record ShiftMethod(Assessment assessment) implements Method {
    @Override
    public List<Candidate> candidates() {
        ClusterState state = assessment.state();
        if (assessment.health().blind()) {
            return List.of();
        }
        // A ZonalPool makes up for its own, by scaling its other children.
        return state.machines().stream()
                .filter(machine -> assessment.shifted().contains(machine.zone())
                        && !machine.controlPlane()
                        && machine.health().hasNode())
                .filter(machine -> !machine.detached()
                        && !machine.deleting()
                        && state.pool(machine.pool()).zonalPool().isEmpty())
                .sorted(VictimOrder.LEAST_USEFUL_FIRST)
                .map(machine -> new Candidate(machine, Detachment.Cause.SHIFT, Candidate.Way.DETACH))
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        ClusterState state = assessment.state();
        for (Decision decision : decisions) {
            proposal.carryOut(
                    decision,
                    OutageEvents.inShift(decision),
                    () -> List.of(Action.Detach.of(
                            decision.candidate(),
                            state,
                            Holds.holding(decision.machine(), Holds.Reason.OUTAGE, state.now()))));
            proposal.recheckAfter(Duration.ofSeconds(15));
        }
    }
}
