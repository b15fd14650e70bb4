package io.zonewarden.resilience.pods;

import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.workloads.NodeChanges;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The wording of what is done in a workload cluster. Each is an Event on the Cluster, and a step of its Outage. */
final class PodEvents {
    /** @param node one of those that it is about */
    record Told(String node, EventRecorder.Event event) {}

    private PodEvents() {}

    /** One for each kind of write. */
    static List<Told> done(List<PodPlanner.NodeEdit> edits, List<PodRemoval> removals) {
        List<Told> all = new ArrayList<>();
        tell(
                all,
                "NodesCordoned",
                "Cordoned, as pods are to leave",
                nodes(edits, (had, next) -> next.cordoned() && !had.cordoned()));
        tell(
                all,
                "LabelsRemoved",
                "Topology labels are off, as a hard spread would count these Nodes",
                nodes(
                        edits,
                        (had, next) -> !had.labelsOff()
                                .keySet()
                                .containsAll(next.labelsOff().keySet())));
        tell(
                all,
                "NodesFenced",
                "Out of service, so that the pods that wait on them can start elsewhere",
                nodes(edits, (had, next) -> next.fenced() && !had.fenced()));
        tell(
                all,
                "NodesKept",
                "cluster-autoscaler may not remove these while they are held",
                nodes(edits, (had, next) -> next.kept() && !had.kept()));
        tell(all, "PodsMoved", "Pods are removed from these dead Nodes, to start elsewhere", nodesOf(removals, false));
        tell(all, "PodsEvicted", "Pods are evicted from these Nodes, a few at a time", nodesOf(removals, true));
        tell(all, "NodesRestored", "Our changes are undone", nodes(edits, (had, next) -> next.isEmpty()));
        return all;
    }

    static List<EventRecorder.Event> inAuditMode(List<PodPlanner.NodeEdit> edits, List<PodRemoval> removals) {
        if (edits.isEmpty() && removals.isEmpty()) {
            return List.of();
        }
        return List.of(new EventRecorder.Event(
                false,
                "WouldMovePods",
                "Audit mode: would move " + Text.count(removals.size(), "pod") + ", and change the labels or taints of "
                        + Text.count(edits.size(), "Node") + "."));
    }

    static EventRecorder.Event notLookedAfter(String why) {
        return new EventRecorder.Event(
                true, "PodsNotLookedAfter", why + " So no pod is moved, and no Node is changed or put back.");
    }

    static EventRecorder.Event refused(String why) {
        return new EventRecorder.Event(true, "WorkloadWriteRefused", why);
    }

    private static List<String> nodes(List<PodPlanner.NodeEdit> edits, BiPredicate<NodeChanges, NodeChanges> which) {
        return edits.stream()
                .filter(edit -> which.test(edit.node().changes(), edit.wanted().ownOn(edit.node())))
                .map(edit -> edit.node().name())
                .toList();
    }

    private static List<String> nodesOf(List<PodRemoval> removals, boolean evicted) {
        return removals.stream()
                .filter(removal -> (removal.way().compareTo(PodRemoval.Way.EVICT) >= 0) == evicted)
                .map(removal -> removal.pod().node())
                .distinct()
                .sorted()
                .toList();
    }

    private static void tell(List<Told> all, String reason, String message, List<String> nodes) {
        if (!nodes.isEmpty()) {
            all.add(new Told(nodes.get(0), new EventRecorder.Event(false, reason, message + ": " + Text.list(nodes))));
        }
    }
}
