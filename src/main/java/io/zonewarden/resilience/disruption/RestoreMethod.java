package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.LostSpread;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Under {@code Replace}, moves workers back, one at a time, to a domain whose own were lost for good. While that domain
 * is out, such a move is also how we find out that it works: the worker stays until its replacement is Ready.
 */
record RestoreMethod(Assessment assessment) implements Method {
    @Override
    public List<Candidate> candidates() {
        ClusterState state = assessment.state();
        if (!state.policy().outage().replaces()
                || assessment.health().blind()
                || !assessment.detached(Detachment.Cause.RESTORE::equals).isEmpty()) {
            return List.of();
        }
        return state.context().recorded(LostSpread.RECORDS).stream()
                .filter(lost -> lacksWorkers(lost) && isOpen(lost) && !awaitsAnOriginal(lost))
                .flatMap(lost -> victim(lost)
                        .map(machine ->
                                new Candidate(machine, Detachment.Cause.RESTORE, Candidate.Way.DETACH, lost.domain()))
                        .stream())
                .toList();
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        decisions.stream()
                .filter(Decision::allowed)
                .limit(1)
                .forEach(decision -> proposal.carryOut(
                        decision,
                        OutageEvents.movingBack(
                                decision.candidate().to(),
                                assessment
                                        .out()
                                        .containsKey(decision.candidate().to())),
                        () -> List.of(Action.Detach.of(decision.candidate(), assessment.state(), Map.of()))));
        for (Decision decision : decisions) {
            if (decision.eligibility() instanceof Eligibility.Blocked blocked
                    && blocked.reason().needsAPerson()) {
                proposal.add(OutageEvents.notMovingBack(decision.candidate().to(), blocked)
                        .about(decision.machine()));
            }
        }
        if (!assessment.state().context().recorded(LostSpread.RECORDS).isEmpty()) {
            proposal.recheckAfter(Duration.ofSeconds(5));
        }
    }

    /** An original that is kept may come back, unless its Node has been deleted. */
    private boolean lacksWorkers(LostSpread lost) {
        Pool pool = assessment.state().pool(lost.pool());
        return pool.machinesAndDetached().stream()
                        .filter(machine -> machine.zone().equals(lost.domain())
                                && !machine.deleting()
                                && machine.node().state() != NodeStatus.State.MISSING)
                        .count()
                < lost.target(pool.desired());
    }

    /** To give that one back would take the move's replacement for the pool's surplus. */
    private boolean awaitsAnOriginal(LostSpread lost) {
        return assessment.state().pool(lost.pool()).machinesAndDetached().stream()
                .anyMatch(machine -> machine.detached() && machine.isReady() && !machine.stays());
    }

    private boolean isOpen(LostSpread lost) {
        ClusterState state = assessment.state();
        PlacementConstraints constraints = assessment.constraints();
        DomainHealth.Unfit unfit = constraints.out().get(lost.domain());
        return constraints.openFor(lost.pool()).contains(lost.domain())
                && !constraints.full(
                        lost.pool(),
                        lost.domain(),
                        MachineCounts.of(state.machines()).workersIn(lost.domain()))
                && !constraints.isBackedOff(lost.pool(), lost.domain(), state.now())
                && (unfit == null
                        || (!unfit.since().plus(state.settings().firstBackOff()).isAfter(state.now())
                                && !hasWitness(state, lost.domain(), unfit.since())));
    }

    /** Whether a worker there will show the domain's return by itself, by coming up or by going at last. */
    private static boolean hasWitness(ClusterState state, String domain, Instant outSince) {
        return state.machines().stream()
                .filter(machine -> machine.zone().equals(domain) && !machine.controlPlane())
                .anyMatch(machine -> machine.deleting()
                        || (machine.node().up()
                                ? !machine.node().since().isBefore(outSince)
                                : machine.node().state() != NodeStatus.State.MISSING));
    }

    private Optional<Machine> victim(LostSpread lost) {
        ClusterState state = assessment.state();
        return state.pool(lost.pool()).machines().stream()
                .filter(machine -> lost.isMadeUpBy(machine)
                        && machine.isReady()
                        && !(EligibilityCheck.ofMachine(machine) instanceof Eligibility.Blocked))
                .min(new VictimOrder(
                        assessment.constraints(),
                        MachineCounts.of(state.machines()),
                        new SpreadGroup(lost.pool(), ""),
                        true));
    }
}
