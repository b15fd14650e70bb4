package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Tells of a domain that is out and, where the policy asks, holds its Machines and has its workers replaced. */
final class OutageMethod implements Method {
    private static final Duration BACK_OFF_IS_STORED = Duration.ofSeconds(30);

    private final Assessment assessment;
    private final ClusterState state;
    private final PlacementPolicy.Outage policy;

    OutageMethod(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
        this.policy = state.policy().outage();
    }

    /** A worker is a candidate for a hold too, in case it may not be detached. */
    @Override
    public List<Candidate> candidates() {
        if (!policy.holds()) {
            return List.of();
        }
        List<Candidate> candidates = new ArrayList<>();
        for (DomainHealth.Outage outage : assessment.health().outages(policy.after())) {
            boolean backOffIsOverdue =
                    !state.now().isBefore(outage.since().plus(policy.after()).plus(BACK_OFF_IS_STORED));
            for (Machine machine : deadIn(outage.domain())) {
                // Until placement avoids the domain, the replacement could land there. Its back-off is stored within
                // seconds, so a hold would only double the writes.
                boolean replaces = policy.replaces() && isOursToReplace(machine);
                if (replaces && isAvoided(machine)) {
                    candidates.add(new Candidate(machine, Detachment.Cause.OUTAGE, Candidate.Way.DETACH));
                } else if (replaces && !backOffIsOverdue) {
                    continue;
                }
                if (!Holds.holding(machine, state.now()).isEmpty()) {
                    candidates.add(new Candidate(machine, Detachment.Cause.OUTAGE, Candidate.Way.HOLD));
                }
            }
        }
        return candidates;
    }

    @Override
    public void propose(List<Decision> decisions, Proposal proposal) {
        List<DomainHealth.Outage> outages =
                assessment.health().outages(state.context().outageGrace());
        if (!outages.isEmpty()) {
            proposal.add(DisruptionEvents.domainOut(state, outages));
        }
        if (!policy.holds()
                || state.machines().stream().noneMatch(machine -> machine.node().down())) {
            return;
        }
        Set<Key> replaced = new HashSet<>();
        for (Decision decision : decisions) {
            Machine machine = decision.machine();
            boolean blocked = decision.eligibility() instanceof Eligibility.Blocked;
            if (decision.candidate().way() == Candidate.Way.DETACH) {
                if (!blocked) {
                    replaced.add(machine.key());
                }
                proposal.carryOut(
                        decision,
                        DisruptionEvents.inOutage(decision, policy.keepFor()),
                        () -> List.of(
                                Action.Detach.of(decision.candidate(), state, Holds.holding(machine, state.now()))));
            } else if (!blocked && !replaced.contains(machine.key())) {
                proposal.carryOut(
                        decision,
                        DisruptionEvents.inOutage(decision, policy.keepFor()),
                        () -> List.of(new Action.Hold(machine, state.now())));
            }
        }
        if (policy.replaces() && state.machines().stream().anyMatch(Machine::detached)) {
            for (MachineSet set : state.sets().all()) {
                if (EligibilityCheck.ofCreation(state, set) instanceof Eligibility.Blocked blocked) {
                    proposal.add(DisruptionEvents.replacementsBlocked(blocked));
                }
            }
        }
        proposal.recheckSoon();
    }

    /** A control plane Machine is never detached, and a ZonalPool makes up for its own by scaling its other children. */
    private boolean isOursToReplace(Machine machine) {
        return !machine.controlPlane() && state.pool(machine.pool()).zonalPool().isEmpty();
    }

    private boolean isAvoided(Machine machine) {
        return !state.cluster().domainNames().contains(machine.zone())
                || assessment.constraints().isOut(machine.pool(), machine.zone());
    }

    private List<Machine> deadIn(String domain) {
        return state.machines().stream()
                .filter(machine -> machine.zone().equals(domain)
                        && machine.node().down()
                        && !machine.detached()
                        && !machine.paused())
                .sorted(VictimOrder.LEAST_USEFUL_FIRST)
                .toList();
    }
}
