package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells of a domain that is out and, where the policy asks, holds its dead workers and has them replaced. */
final class OutageMethod implements Method {
    private final Assessment assessment;
    private final ClusterState state;
    private final PlacementPolicy.OutageSpec policy;

    OutageMethod(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
        this.policy = state.policy().outage();
    }

    /** A worker is a candidate for a hold too, in case it may not be detached. */
    @Override
    public List<Candidate> candidates() {
        if (!policy.holds() || assessment.health().blind()) {
            return List.of();
        }
        Set<String> due = assessment.health().failures(policy.after()).stream()
                .map(DomainHealth.Failure::domain)
                .collect(Collectors.toSet());
        Duration holdAfter = assessment.beforeHealthChecks();
        // With every domain down, a replacement has nowhere to go.
        boolean replaces = policy.replaces() && assessment.health().anyMostlyUp();
        List<Candidate> candidates = new ArrayList<>();
        for (Machine machine : dead()) {
            boolean isDue = due.contains(machine.zone()) || machine.isDownFor(policy.after(), state.now());
            // A ZonalPool makes up for its own, by scaling its other children.
            if (isDue && replaces && state.pool(machine.pool()).zonalPool().isEmpty()) {
                candidates.add(new Candidate(machine, Detachment.Cause.OUTAGE, Candidate.Way.DETACH));
            }
            if ((isDue
                            || machine.isDownFor(holdAfter, state.now())
                            || Holds.since(machine).isPresent())
                    && !holding(machine).isEmpty()) {
                candidates.add(new Candidate(machine, Detachment.Cause.OUTAGE, Candidate.Way.HOLD));
            }
        }
        return candidates;
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        List<String> out = assessment.health().out(state.context().outageGrace()).keySet().stream()
                .filter(domain -> !assessment.shifted().contains(domain)
                        || assessment.health().failure(domain, Duration.ZERO).isPresent())
                .toList();
        if (!out.isEmpty()) {
            proposal.add(OutageEvents.domainOut(assessment, out));
            proposal.recheckAfter(Duration.ofMinutes(1));
        }
        if (!policy.holds()
                || state.machines().stream().noneMatch(machine -> machine.node().down())) {
            return;
        }
        Set<Key> replaced = new HashSet<>();
        for (Decision decision : decisions) {
            Machine machine = decision.machine();
            boolean blocked = decision.eligibility() instanceof Eligibility.Blocked;
            Notice notice = OutageEvents.inOutage(decision, policy.keepFor());
            if (decision.candidate().way() == Candidate.Way.DETACH) {
                if (!blocked) {
                    replaced.add(machine.key());
                }
                proposal.carryOut(
                        decision,
                        notice,
                        () -> List.of(Action.Detach.of(decision.candidate(), state, holding(machine))));
            } else if (!blocked && !replaced.contains(machine.key())) {
                proposal.carryOut(
                        decision, notice, () -> List.of(new Action.Hold(machine, Holds.Reason.OUTAGE, state.now())));
            }
        }
        if (policy.replaces() && state.machines().stream().anyMatch(Machine::detached)) {
            for (MachineSet set : state.sets().all()) {
                if (EligibilityCheck.ofCreation(state, set) instanceof Eligibility.Blocked blocked) {
                    proposal.add(OutageEvents.replacementsBlocked(blocked));
                }
            }
        }
        proposal.recheckSoon();
    }

    private Map<String, String> holding(Machine machine) {
        return Holds.holding(machine, Holds.Reason.OUTAGE, state.now());
    }

    /** Those that are still held when their domain is back may have waited for the budget. */
    private List<Machine> dead() {
        return state.machines().stream()
                .filter(machine ->
                        machine.node().down() && !machine.controlPlane() && !machine.detached() && !machine.paused())
                .filter(machine -> assessment.out().containsKey(machine.zone())
                        || (Holds.since(machine).isPresent() && Holds.reason(machine) == Holds.Reason.OUTAGE))
                .sorted(VictimOrder.LEAST_USEFUL_FIRST)
                .toList();
    }
}
