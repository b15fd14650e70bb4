package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.resilience.workloads.Destination;
import io.zonewarden.resilience.workloads.NodeDomains;
import io.zonewarden.resilience.workloads.Rescheduler;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What each Node is to an outage or a drain, and so what may be done to it. */
final class NodeRoles implements Rescheduler.Terms {
    private final NodeDomains domains;
    private final Map<Destination.NodeLabel, Boolean> losable = new HashMap<>();
    private final Set<String> replacements;
    private final ClusterState state;
    private final PodScope scope;
    private final DomainHealth health;
    private final WorkloadSnapshot snapshot;

    /** @param replacements the Machines that wait to go in the place of originals */
    NodeRoles(ClusterState state, PodScope scope, WorkloadSnapshot snapshot, List<Machine> replacements) {
        this.state = state;
        this.scope = scope;
        this.health = DomainHealth.of(state);
        this.snapshot = snapshot;
        this.replacements = replacements.stream()
                .map(machine -> machine.health().nodeName())
                .collect(Collectors.toSet());
        this.domains = new NodeDomains(state, snapshot);
    }

    Optional<Machine> machineOf(String node) {
        return domains.machineOf(node);
    }

    /** "" if nothing tells. */
    String domainOf(String node) {
        return domains.of(node);
    }

    /** Whether the mode lets us write. A paused Machine's Node is left alone too. */
    boolean mayTouch(String node) {
        return machineOf(node)
                .map(machine ->
                        !machine.paused() && state.context().modeOf(machine).assigns())
                .orElseGet(() -> state.context().mode().assigns());
    }

    /** It is dead, in a domain that has an open Outage. */
    boolean isLost(WorkloadNode node) {
        return node.isDead() && scope.outageIn(domainOf(node.name())).isPresent();
    }

    /** Empty unless it is lost. */
    Optional<Instant> dueAt(WorkloadNode node) {
        return scope.outageIn(domainOf(node.name()))
                .filter(outage -> node.isDead())
                .map(outage -> scope.dueAt(outage, node.status().since()));
    }

    boolean isDue(WorkloadNode node) {
        return scope.actsIn(domainOf(node.name()))
                && dueAt(node).filter(time -> !time.isAfter(state.now())).isPresent();
    }

    /** A Node of a domain with an open Outage has been deleted, which Cluster API and clouds do once its VM has gone. */
    boolean isGone(String node) {
        return snapshot.node(node).isEmpty()
                && scope.outageIn(domainOf(node)).isPresent()
                && machineOf(node).filter(machine -> machine.node().down()).isPresent();
    }

    Set<String> replacements() {
        return replacements;
    }

    /** Its pods are to leave, a few at a time. */
    boolean isBeingEmptied(WorkloadNode node) {
        return replacements.contains(node.name()) || isShifted(node);
    }

    boolean isShifted(WorkloadNode node) {
        return scope.isShifted(domainOf(node.name()));
    }

    /** cluster-autoscaler removes a Node that is not Ready. It takes no detached Machine for one of its own. */
    boolean isHeldInAutoscaledPool(WorkloadNode node) {
        return isLost(node)
                && machineOf(node.name())
                        .filter(machine -> !machine.detached()
                                && Holds.since(machine).isPresent()
                                && state.pool(machine.pool()).autoscaled())
                        .isPresent();
    }

    /** A shift fences nothing. Only a real outage does, under a policy that asks for it. */
    boolean mayFence(WorkloadNode node) {
        return state.policy().outage().movesPods()
                && (!isShifted(node)
                        || health.failure(
                                        domainOf(node.name()),
                                        state.policy().outage().after())
                                .filter(failure -> !failure.isLoneNode())
                                .isPresent());
    }

    @Override
    public boolean isClosed(WorkloadNode node) {
        return isBeingEmptied(node);
    }

    @Override
    public boolean mayLose(WorkloadNode node, String label) {
        return losable.computeIfAbsent(new Destination.NodeLabel(node.name(), label), first -> judge(node, label));
    }

    /** It would lose a label while pods could still go there, so it is cordoned in the same write. */
    boolean needsCordonToLoseALabel(WorkloadNode node) {
        return !node.isDead() && !node.isReserved();
    }

    private boolean judge(WorkloadNode node, String label) {
        String domain = domainOf(node.name());
        if (!snapshot.mayLose(node, label, !node.isDead())) {
            return false;
        }
        if (node.isDead()) {
            return scope.outageIn(domain).isPresent() || scope.isDrained(domain);
        }
        boolean drainedLater = scope.isDrained(domain)
                && machineOf(node.name())
                        .filter(machine -> !machine.controlPlane() && !machine.stays())
                        .isPresent();
        return drainedLater
                || scope.isShifted(domain)
                || (node.isReserved() && (scope.isOut(domain) || scope.isDrained(domain)));
    }
}
