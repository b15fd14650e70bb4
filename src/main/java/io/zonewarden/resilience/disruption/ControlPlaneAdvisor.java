package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.PoolOrigin;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** We never remove a control plane Machine. Where one should go, this gives the user the command. */
final class ControlPlaneAdvisor implements Proposer {
    private static final Duration NEW = Duration.ofMinutes(1);

    @Override
    public Proposal propose(ClusterState state, Replacements replacements) {
        List<Machine> members =
                state.machines().stream().filter(Machine::controlPlane).toList();
        PlacementConstraints constraints = PlacementConstraints.of(state.context());
        List<Notice> notices = new ArrayList<>();
        members.stream()
                .filter(machine -> !machine.annotation(PoolOrigin.STEERED_FROM).isEmpty()
                        && machine.created().plus(NEW).isAfter(state.now()))
                .max(Comparator.comparing(Machine::created))
                .ifPresent(machine -> notices.add(Notice.normal(
                        "ControlPlaneSteered",
                        "Machine " + machine.key().name() + " was placed in " + machine.domain() + ", as "
                                + machine.annotation(PoolOrigin.STEERED_FROM)
                                + ", which its provider asked for, was cordoned, backed off or out")));
        stuck(members, constraints).ifPresent(notices::add);
        if (constraints.policy().steersControlPlane()) {
            uneven(members, constraints).ifPresent(notices::add);
        }
        return new Proposal(List.of(), notices, Optional.empty(), Optional.empty());
    }

    private static Optional<Notice> stuck(List<Machine> members, PlacementConstraints constraints) {
        boolean othersHaveNodes =
                members.stream().anyMatch(machine -> machine.health().hasNode());
        String steer = constraints.policy().steersControlPlane()
                ? ""
                : "set controlPlane: Steer in the PlacementPolicy "
                        + constraints.cluster().key() + ", and ";
        return members.stream()
                .filter(machine -> !machine.health().hasNode()
                        && !machine.deleting()
                        && (othersHaveNodes || !machine.hasProviderId())
                        && !constraints.backOffs(machine.pool(), machine.zone()).isEmpty())
                .findFirst()
                .map(machine -> Notice.warning(
                        "ControlPlaneMachineStuck",
                        "Machine " + machine.key().name() + " has no Node, and " + machine.zone()
                                + " is backed off. Its control plane waits for it. To have it created elsewhere, "
                                + steer + "run: kubectl delete machine.cluster.x-k8s.io -n "
                                + machine.key().namespace() + " "
                                + machine.key().name()));
    }

    /** The control plane is whole, would not survive the loss of a domain, and a fit domain has no member. */
    private static Optional<Notice> uneven(List<Machine> members, PlacementConstraints constraints) {
        Quorum quorum = Quorum.of(MachineCounts.of(members));
        List<String> fit = constraints.domainsFor(SpreadGroup.CONTROL_PLANE).stream()
                .filter(domain ->
                        constraints.objection(SpreadGroup.CONTROL_PLANE, domain).isEmpty())
                .toList();
        boolean atRest =
                members.stream().allMatch(machine -> machine.healthy() && !machine.deleting() && !machine.outdated());
        if (!atRest
                || members.size() < 3
                || members.size() % 2 == 0
                || fit.size() < 3
                || quorum.dependsOn().isEmpty()) {
            return Optional.empty();
        }
        return members.get(0)
                .owner()
                .map(owner -> Notice.warning(
                        "ControlPlaneUneven",
                        "The control plane would lose its quorum with " + Text.list(quorum.dependsOn()) + ", though "
                                + fit.size() + " domains are fit. " + rollOut(owner, constraints.cluster())));
    }

    /** How to have a control plane's Machines replaced, and so spread again. */
    static String rollOut(Owner controlPlane, Cluster cluster) {
        if (!controlPlane.kind().equals("KubeadmControlPlane")) {
            return "Roll out the " + controlPlane.kind() + " " + controlPlane.name() + " to spread it again";
        }
        String now = "\"'$(date -u +%FT%TZ)'\"";
        return "To spread it again, run: kubectl patch kubeadmcontrolplane -n "
                + cluster.key().namespace() + " " + controlPlane.name() + " --type merge -p '{\"spec\":"
                + (cluster.version() == ApiVersion.V1BETA1
                        ? "{\"rolloutAfter\":" + now + "}"
                        : "{\"rollout\":{\"after\":" + now + "}}")
                + "}'";
    }
}
