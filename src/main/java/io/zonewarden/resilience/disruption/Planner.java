package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.state.ClusterState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Decides all that we do to one Cluster's Machines. It is a function of the state and writes nothing, so the service
 * and the commands get the same answer.
 *
 * <p>Each {@link Method}'s candidates pass {@link EligibilityCheck} and then the {@link Budget}. The other steps see
 * through what was begun. They find it on the Machines, which is how work survives a restart.
 */
final class Planner {
    private final Assessment assessment;
    private final EligibilityCheck eligibility;
    private final List<Proposal> proposals = new ArrayList<>();

    private Planner(ClusterState state, Replacements replacements) {
        assessment = Assessment.of(state);
        eligibility = new EligibilityCheck(assessment, replacements);
    }

    static DisruptionPlan plan(ClusterState state, Replacements replacements) {
        return new Planner(state, replacements).plan();
    }

    /** Most urgent first. */
    private DisruptionPlan plan() {
        ClusterState state = assessment.state();
        boolean active = state.cluster().active();
        Recovery recovery = new Recovery(assessment);
        if (!state.cluster().paused()) {
            step(recovery::reviewMarks);
        }
        if (active) {
            begin(new OutageMethod(assessment));
            begin(new ShiftMethod(assessment));
            begin(new UnseenMethod(assessment));
            begin(new UnhealthyMethod(assessment));
            step(new HoldRelease(assessment)::propose);
            step(recovery::settleDetached);
            step(recovery::passOnDrainTimeouts);
            LaunchRetryMethod retries = new LaunchRetryMethod(assessment);
            step(retries::finishBrokenOff);
            begin(retries);
            SurgeMoves moves = new SurgeMoves(assessment);
            step(moves::endPauses);
            step(moves::seeThrough);
            step(proposal -> Reattachment.withdrawIdleMarks(state, proposal));
            step(new AutoscalerCount(assessment)::keepChanging);
            step(new ControlPlaneAdvisor(assessment)::advise);
        }
        // These say of a Cluster that is paused or being deleted that it is.
        List<Decision> drains = begin(new DrainMethod(assessment));
        if (active) {
            begin(new RestoreMethod(assessment));
        }
        RebalanceMethod rebalancing = new RebalanceMethod(assessment);
        begin(rebalancing);
        return new DisruptionPlan(assessment, proposals, drains, rebalancing.status());
    }

    private List<Decision> begin(Method method) {
        List<Candidate> candidates = method.candidates();
        List<Decision> decisions = candidates.isEmpty() ? List.of() : decide(candidates);
        step(proposal -> method.propose(decisions, proposal));
        return decisions;
    }

    private List<Decision> decide(List<Candidate> candidates) {
        Budget budget = new Budget(assessment);
        // What is only reported must not spend what others need.
        Budget auditBudget = new Budget(assessment);
        List<Decision> decisions = new ArrayList<>();
        for (Candidate candidate : candidates) {
            Eligibility verdict = eligibility.of(candidate);
            if (verdict instanceof Eligibility.Allowed) {
                verdict = budget.claim(candidate);
            } else if (!candidate.cause().isMove()) {
                // The budget only paces moves, so a report names them all. What it denies in an outage is not replaced.
                verdict = verdict.and(() -> auditBudget.claim(candidate));
            }
            decisions.add(new Decision(candidate, verdict));
        }
        return decisions;
    }

    private void step(Consumer<Proposal> step) {
        Proposal proposal = new Proposal();
        step.accept(proposal);
        new RemovalGuard(assessment.state()).screen(proposal);
        proposals.add(proposal);
    }
}
