package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PlacementPolicy.OutageSpec.Fence;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.workloads.Destination;
import io.zonewarden.resilience.workloads.Obstacle;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.Rescheduler;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.resilience.workloads.Workload;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Moves the pods of dead Nodes, fences where one waits, and frees the pods that the scheduler holds back because of those Nodes. */
record DeadNodes(ClusterState state, WorkloadSnapshot snapshot, NodeRoles roles, PodPlan plan) {
    void propose(Rescheduler rescheduler) {
        List<Pod> displaced = new ArrayList<>();
        for (Workload workload : snapshot.workloads()) {
            for (Pod pod : workload.pods()) {
                if (pod.node().isEmpty() ? pod.unschedulable() && !pod.terminating() : isStranded(pod)) {
                    displaced.add(pod);
                }
            }
        }
        Map<Pod, Destination> destinations = rescheduler.placeAll(
                displaced.stream().filter(pod -> !hasSuccessor(pod)).toList());
        for (Pod pod : displaced) {
            Destination destination = destinations.getOrDefault(pod, new Destination(Optional.empty(), Set.of()));
            if (pod.node().isEmpty()) {
                plan.labelsOff.addAll(destination.labelsInTheWay());
            } else if (roles.isGone(pod.node())) {
                offGoneNode(pod, destination);
            } else {
                offDeadNode(pod, snapshot.node(pod.node()).orElseThrow(), destination);
            }
            destination.obstacle().ifPresent(obstacle -> plan.blocked(pod, obstacle));
        }
    }

    /** One that is being deleted has been replaced already, unless its successor must wait for it. */
    private boolean isStranded(Pod pod) {
        boolean lost = snapshot.node(pod.node()).map(roles::isLost).orElseGet(() -> roles.isGone(pod.node()));
        return lost && (!pod.terminating() || snapshot.needsFence(pod));
    }

    /** It has a Node, and waits there for this pod's disk. */
    private boolean hasSuccessor(Pod pod) {
        return pod.terminating()
                && snapshot.workloadOf(pod).pods().stream()
                        .anyMatch(other -> !other.terminating()
                                && snapshot.node(other.node())
                                        .filter(WorkloadNode::isReady)
                                        .isPresent()
                                && !Collections.disjoint(other.claims(), pod.claims()));
    }

    private void offGoneNode(Pod pod, Destination destination) {
        if (policy().movesPods()
                && destination.exists()
                && (policy().fence() != Fence.NEVER || !snapshot.needsFence(pod))) {
            plan.labelsOff.addAll(destination.labelsInTheWay());
            plan.removals.add(new PodRemoval(pod, PodRemoval.Way.FORCE_DELETE));
        }
    }

    private void offDeadNode(Pod pod, WorkloadNode node, Destination destination) {
        if (!destination.exists()) {
            return;
        }
        if (pod.scheduling().waitsForItsNode() && !pod.terminating()) {
            plan.blocked(pod, Obstacle.TOLERATES);
            return;
        }
        if (!roles.isDue(node)) {
            return;
        }
        plan.labelsOff.addAll(destination.labelsInTheWay());
        if (snapshot.needsFence(pod) && fence(pod, node)) {
            // The garbage collector would do the same, up to 20 seconds later.
            plan.removals.add(new PodRemoval(pod, PodRemoval.Way.FORCE_DELETE));
        } else if (!pod.terminating()) {
            plan.removals.add(new PodRemoval(pod, PodRemoval.Way.DELETE));
        }
    }

    /** Whether the Node is out of service, or now becomes so. Silence is never proof that it is off. */
    private boolean fence(Pod pod, WorkloadNode node) {
        if (node.hasTaint(Taint.OUT_OF_SERVICE)) {
            return true;
        }
        if (roles.mayFence(node)
                && (policy().fence() == Fence.ALWAYS
                        || (policy().fence() == Fence.SAFE && node.hasTaint(Taint.SHUT_DOWN)))) {
            plan.fenced.add(node.name());
            return true;
        }
        String cause = "its pod " + pod.name() + " may still be running on " + node.name();
        Optional<Instant> deletion = whenDeleted(node);
        if (deletion.filter(time -> !time.isAfter(state.now())).isPresent()) {
            plan.toFence.add(node.name());
        }
        plan.blocked(
                pod,
                new Obstacle(
                        Obstacle.Kind.NEEDS_FENCE,
                        cause
                                + deletion.map(time -> ", whose Machine its health check may delete from " + time)
                                        .orElse("")));
        return false;
    }

    /** When its Machine goes back to its health check, if it ever does for a pod's sake. */
    private Optional<Instant> whenDeleted(WorkloadNode node) {
        boolean deletable = roles.machineOf(node.name())
                .filter(machine -> !machine.controlPlane() && !machine.stays())
                .isPresent();
        if (policy().fence() != Fence.SAFE
                || !policy().replaces()
                || !deletable
                || roles.isShifted(node)
                || snapshot.hasLocalVolume(node)) {
            return Optional.empty();
        }
        return state.objects().healthCheckTimeout().map(node.status().since()::plus);
    }

    private PlacementPolicy.OutageSpec policy() {
        return state.policy().outage();
    }
}
