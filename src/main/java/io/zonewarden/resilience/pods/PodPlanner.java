package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import io.zonewarden.resilience.workloads.Destination;
import io.zonewarden.resilience.workloads.NodeChanges;
import io.zonewarden.resilience.workloads.Rescheduler;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Decides all that we do in one workload cluster. It is a function of the two states, and writes nothing. */
final class PodPlanner {
    private static final Duration BUSY = Duration.ofSeconds(2);
    private static final Duration CALM = Duration.ofSeconds(15);

    /** @param wanted all the changes that the Node is to have */
    record NodeEdit(WorkloadNode node, NodeChanges wanted) {
        boolean changesAnything() {
            return wanted.patchFor(node).isPresent();
        }
    }

    private final PodPlan plan = new PodPlan();
    private final List<NodeEdit> edits = new ArrayList<>();
    private final List<NodeEdit> withheldEdits = new ArrayList<>();
    private final ClusterState state;
    private final WorkloadSnapshot snapshot;
    private final PodScope scope;
    private final NodeRoles roles;

    PodPlanner(ClusterState state, WorkloadSnapshot snapshot) {
        this.state = state;
        this.snapshot = snapshot;
        scope = new PodScope(state);
        roles = new NodeRoles(state, scope, snapshot, new Preview(state, Replacements.unchecked()).awaitingTheirPods());
        Rescheduler rescheduler = new Rescheduler(snapshot, List.of(), roles);
        new DeadNodes(state, snapshot, roles, plan).propose(rescheduler);
        new LiveNodes(snapshot, roles, plan).propose(rescheduler);
        Map<String, List<String>> labelsOff = plan.labelsOff.stream()
                .collect(Collectors.groupingBy(
                        Destination.NodeLabel::node,
                        Collectors.mapping(Destination.NodeLabel::key, Collectors.toList())));
        for (WorkloadNode node : snapshot.nodes()) {
            NodeEdit all = new NodeEdit(node, wanted(node, labelsOff.getOrDefault(node.name(), List.of()), true));
            NodeEdit allowed = roles.mayTouch(node.name()) ? all : new NodeEdit(node, wanted(node, List.of(), false));
            edits.add(allowed);
            if (!allowed.equals(all)) {
                withheldEdits.add(all);
            }
        }
    }

    List<NodeEdit> edits() {
        return edits.stream().filter(NodeEdit::changesAnything).toList();
    }

    List<PodRemoval> removals() {
        return plan.removals.stream()
                .filter(removal -> roles.mayTouch(removal.pod().node()))
                .toList();
    }

    /** What Audit mode only reports. */
    List<NodeEdit> withheldEdits() {
        return withheldEdits;
    }

    List<PodRemoval> withheldRemovals() {
        return plan.removals.stream()
                .filter(removal -> !roles.mayTouch(removal.pod().node()))
                .toList();
    }

    /** To be stored before any edit. A Node leaves it only once it has been seen without our changes. */
    NodeRecord record() {
        Set<String> changed = edits.stream()
                .filter(edit -> !edit.node().changes().isEmpty()
                        || !edit.wanted().ownOn(edit.node()).isEmpty())
                .map(edit -> edit.node().name())
                .collect(Collectors.toSet());
        Set<String> toFence = plan.toFence.stream().filter(roles::mayTouch).collect(Collectors.toSet());
        NodeRecord last = scope.record();
        boolean lasts = last.toFence().equals(toFence)
                && last.toFenceSeen().plus(NodeRecord.FRESH.dividedBy(2)).isAfter(state.now());
        return new NodeRecord(
                changed,
                plan.emptied,
                toFence,
                toFence.isEmpty() ? Instant.EPOCH : lasts ? last.toFenceSeen() : state.now());
    }

    /** By the domain of each open Outage. */
    Map<String, List<WorkloadImpact.Affected>> affected() {
        AffectedWorkloads judge = new AffectedWorkloads(state, snapshot, roles, plan.obstacles);
        return scope.outages().stream().collect(Collectors.toMap(Outage::domain, judge::by));
    }

    /** The domain whose Outage tells of what is done to this Node. A replacement's is the one that is back. */
    String storyOf(String node) {
        String domain = roles.domainOf(node);
        return scope.outageIn(domain).isPresent()
                ? domain
                : scope.outages().stream()
                        .filter(outage -> !outage.isOut())
                        .map(Outage::domain)
                        .findFirst()
                        .orElse(domain);
    }

    /** When to look again even if no Machine changes, since pods and Nodes are not watched. */
    Duration nextLook() {
        Optional<Duration> untilDue = snapshot.nodes().stream()
                .flatMap(node -> roles.dueAt(node).stream())
                .min(Comparator.naturalOrder())
                .map(due -> Duration.between(state.now(), due))
                .filter(left -> !left.isNegative());
        if (untilDue.isPresent()) {
            return Collections.min(List.of(untilDue.get(), CALM));
        }
        boolean underWay =
                affected().values().stream().flatMap(List::stream).anyMatch(one -> !AffectedWorkloads.isLasting(one));
        return underWay || scope.isDraining() || !roles.replacements().isEmpty() ? BUSY : CALM;
    }

    /**
     * What we have done stays for as long as its cause does, whoever waits just now.
     *
     * @param adding otherwise only such changes are kept
     */
    private NodeChanges wanted(WorkloadNode node, List<String> moreLabels, boolean adding) {
        NodeChanges had = node.changes();
        Map<String, String> labelsOff = new TreeMap<>(had.labelsOff());
        // A pod may wait before its outage is due.
        if (scope.actsIn(roles.domainOf(node.name())) && isPastWaiting(node)) {
            moreLabels.forEach(key -> labelsOff.put(key, node.labels().getOrDefault(key, "")));
        }
        labelsOff.keySet().removeIf(key -> !roles.mayLose(node, key));
        // To uncordon a Node that Cluster API is about to drain would only bring pods back to it.
        boolean going = roles.machineOf(node.name())
                .filter(machine -> machine.deleting() || machine.markedForDeletion())
                .isPresent();
        boolean cordoned = (roles.isBeingEmptied(node) && (adding || had.cordoned()))
                || (had.cordoned() && going)
                || (!labelsOff.isEmpty() && roles.needsCordonToLoseALabel(node));
        boolean staysFenced = had.fenced()
                && node.isDead()
                && (roles.isLost(node) || snapshot.podsOn(node.name()).stream().anyMatch(snapshot::needsFence));
        return new NodeChanges(
                labelsOff,
                cordoned,
                roles.isShifted(node) && (adding || had.excluded()),
                staysFenced || (adding && plan.fenced.contains(node.name())),
                roles.isHeldInAutoscaledPool(node) && (adding || had.kept()));
    }

    private boolean isPastWaiting(WorkloadNode node) {
        String domain = roles.domainOf(node.name());
        return scope.isDrained(domain)
                || scope.outageIn(domain)
                        .filter(outage -> !scope.dueAt(
                                        outage, node.isDead() ? node.status().since() : state.now())
                                .isAfter(state.now()))
                        .isPresent();
    }
}
