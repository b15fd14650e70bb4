package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Under {@code Replace}, has a dead worker replaced that Cluster API would not replace in time, though its domain is not
 * out: its deletion hangs, or it was its domain's only Node, so that nothing tells whether a repair there would work.
 */
record UnhealthyMethod(Assessment assessment) implements Method {
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

    @Override
    public List<Candidate> candidates() {
        ClusterState state = assessment.state();
        if (!state.policy().outage().replaces()
                || assessment.health().blind()
                || !assessment.health().anyMostlyUp()) {
            return List.of();
        }
        return state.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.WORKER
                        && machine.isDead(state.now())
                        && !machine.detached()
                        && !machine.paused()
                        && !assessment.out().containsKey(machine.zone())
                        && state.pool(machine.pool()).zonalPool().isEmpty())
                .filter(machine -> machine.deleting() ? hangs(machine) : isOnlyNode(machine))
                .map(machine -> new Candidate(machine, Detachment.Cause.UNHEALTHY, Candidate.Way.DETACH))
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        decisions.forEach(decision -> proposal.carryOut(
                decision,
                OutageEvents.ofUnhealthy(decision),
                () -> List.of(Action.Detach.of(decision.candidate(), assessment.state(), Map.of()))));
    }

    /** Its MachineSet counts it, and so stays short. */
    private boolean hangs(Machine machine) {
        ClusterState state = assessment.state();
        Duration wait = Collections.min(List.of(state.policy().outage().after(), LONGEST_WAIT));
        return !machine.health().deletionBegan().orElseThrow().plus(wait).isAfter(state.now())
                && state.sets()
                        .of(machine)
                        .filter(set -> state.sets().members(set).stream()
                                        .filter(member -> !member.deleting())
                                        .count()
                                < set.desired())
                        .isPresent();
    }

    private boolean isOnlyNode(Machine machine) {
        return assessment
                .health()
                .failure(machine.zone(), assessment.beforeHealthChecks())
                .filter(failure -> failure.dead().contains(machine))
                .isPresent();
    }
}
