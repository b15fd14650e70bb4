package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Begins the surge moves that empty a drained domain. {@link SurgeMoves} sees them through. */
record DrainMethod(Assessment assessment) implements Method {
    /** Pauses end with time, and providers' templates are not watched. */
    private static final Duration RECHECK = Duration.ofSeconds(15);

    /** It is on its way out already. */
    static boolean isLeaving(Machine machine) {
        return machine.deleting() || (machine.detached() && !machine.stays());
    }

    @Override
    public List<Candidate> candidates() {
        return inDrainedDomains()
                .filter(machine -> !isLeaving(machine))
                .sorted(VictimOrder.LEAST_USEFUL_FIRST)
                .map(machine -> new Candidate(machine, Detachment.Cause.DRAIN, Candidate.Way.DETACH))
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        List<DrainingMachine.State> states = decisions.stream()
                .map(decision -> DrainingMachine.of(decision).state())
                .toList();
        boolean underWay = states.contains(DrainingMachine.State.NEXT)
                || states.contains(DrainingMachine.State.MOVING)
                || inDrainedDomains().anyMatch(DrainMethod::isLeaving);
        for (Decision decision : decisions) {
            boolean waits = decision.eligibility() instanceof Eligibility.Blocked blocked
                    && !blocked.reason().needsAPerson();
            if (!(waits && underWay)) {
                proposal.carryOut(
                        decision,
                        DisruptionEvents.inDrain(decision),
                        () -> List.of(Action.Detach.of(decision.candidate(), assessment.state(), Map.of())));
            }
        }
        if (underWay || !decisions.isEmpty()) {
            proposal.recheckAfter(RECHECK);
        }
    }

    private Stream<Machine> inDrainedDomains() {
        return assessment.state().machines().stream()
                .filter(machine ->
                        assessment.state().policy().domain(machine.zone()).drain());
    }
}
