package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** We never remove a control plane Machine. Where one should go, this gives the user the command. */
final class ControlPlaneAdvisor {
    private static final Duration NEW = Duration.ofMinutes(1);

    private final Assessment assessment;
    private final PlacementConstraints constraints;
    private final List<Machine> members;
    private final Instant now;

    ControlPlaneAdvisor(Assessment assessment) {
        this.assessment = assessment;
        constraints = assessment.constraints();
        members = assessment.state().pool(SpreadGroup.CONTROL_PLANE).machines();
        now = assessment.state().now();
    }

    void advise(Proposal proposal) {
        boolean steers = constraints.policy().steersControlPlane();
        members.stream()
                .filter(machine -> !machine.annotation(Marks.STEERED_FROM).isEmpty()
                        && machine.created().plus(NEW).isAfter(now))
                .max(Comparator.comparing(Machine::created))
                .ifPresent(machine -> proposal.add(DisruptionEvents.controlPlaneSteered(machine)));
        members.stream()
                .filter(this::isStuck)
                .findFirst()
                .ifPresent(machine -> proposal.add(DisruptionEvents.controlPlaneStuck(
                        machine,
                        steers || constraints.whySteered(machine.zone(), now).isPresent())));
        if (members.stream().anyMatch(Machine::joining)) {
            proposal.recheckAfter(Duration.ofSeconds(5));
        }
        if (constraints.policy().controlPlane() != PlacementPolicy.ControlPlane.KEEP && !isBalancedByUs()) {
            adviseIfUneven(proposal);
        }
    }

    private boolean isBalancedByUs() {
        return constraints.policy().controlPlane() == PlacementPolicy.ControlPlane.BALANCE
                && members.stream()
                        .flatMap(member -> member.owner().stream())
                        .anyMatch(owner -> owner.kind().equals("KubeadmControlPlane"));
    }

    /** A domain may have come back a moment ago, so it takes the Machine's own failure or Nodes that are dead now. */
    private boolean isStuck(Machine machine) {
        boolean amongDead =
                assessment.health().failure(machine.zone(), Duration.ZERO).isPresent()
                        && machine.launchedBy(now.minus(NEW));
        return !machine.health().hasNode()
                && !machine.deleting()
                && (!machine.hasProviderId()
                        || members.stream().anyMatch(other -> other.health().hasNode()))
                && (constraints.isOut(machine.zone())
                        || !constraints.backOffs(machine.pool(), machine.zone()).isEmpty())
                && (amongDead || assessment.isFailedLaunch(machine));
    }

    /** The control plane is whole, would not survive the loss of a domain, and a fit domain has no member. */
    private void adviseIfUneven(Proposal proposal) {
        Quorum quorum = Quorum.of(members);
        int fit = (int) constraints.domainsFor(SpreadGroup.CONTROL_PLANE).stream()
                .filter(domain -> constraints
                        .whyAvoided(SpreadGroup.CONTROL_PLANE, domain)
                        .isEmpty())
                .count();
        boolean atRest = members.stream().allMatch(machine -> MoveBlockers.isSound(machine) && !machine.outdated());
        if (atRest
                && members.size() >= 3
                && members.size() % 2 == 1
                && fit >= 3
                && !quorum.dependsOn().isEmpty()) {
            members.get(0)
                    .owner()
                    .ifPresent(owner -> proposal.add(
                            DisruptionEvents.controlPlaneUneven(quorum, fit, owner, constraints.cluster())));
        }
    }
}
