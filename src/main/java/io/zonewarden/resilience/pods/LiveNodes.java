package io.zonewarden.resilience.pods;

import io.zonewarden.resilience.workloads.Destination;
import io.zonewarden.resilience.workloads.DisruptionBudget;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.Rescheduler;
import io.zonewarden.resilience.workloads.Workload;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Empties live Nodes through the eviction API, as room appears, and never takes many of a workload's Ready pods at once. */
record LiveNodes(WorkloadSnapshot snapshot, NodeRoles roles, PodPlan plan) {
    /** As a Deployment's rollout has by default. */
    private static final int UNAVAILABLE_PERCENT = 25;

    /** Pods that are not Ready get the room first. */
    void propose(Rescheduler rescheduler) {
        if (isSettled()) {
            plan.emptied.addAll(roles.replacements());
        }
        for (Workload workload : snapshot.workloads()) {
            for (Pod pod : leaving(workload, false)) {
                if (mayLeave(pod, rescheduler)) {
                    plan.removals.add(new PodRemoval(
                            pod, pod.claims().isEmpty() ? PodRemoval.Way.EVICT_UNREADY : PodRemoval.Way.EVICT));
                }
            }
        }
        Map<DisruptionBudget, Integer> spent = new HashMap<>();
        for (Workload workload : snapshot.workloads()) {
            int allowance = allowance(workload);
            for (Pod pod : leaving(workload, true)) {
                if (mayLeave(pod, rescheduler) && allowance > 0 && spend(pod, spent)) {
                    allowance--;
                    plan.removals.add(new PodRemoval(pod, PodRemoval.Way.EVICT));
                }
            }
        }
    }

    /** Until a Node that has returned takes pods, and the replacements take none, that nothing can move says nothing. */
    private boolean isSettled() {
        return snapshot.nodes().stream()
                .allMatch(node -> roles.replacements().contains(node.name())
                        ? node.unschedulable() || !roles.mayTouch(node.name())
                        : !node.isStillTaintedAsDead());
    }

    private boolean mayLeave(Pod pod, Rescheduler rescheduler) {
        Destination destination = rescheduler.place(pod);
        destination.obstacle().ifPresent(obstacle -> plan.blocked(pod, obstacle));
        if (destination.exists()) {
            plan.labelsOff.addAll(destination.labelsInTheWay());
        }
        if (destination.hasRoom() && roles.mayTouch(pod.node())) {
            plan.emptied.remove(pod.node());
        }
        return destination.hasRoom();
    }

    private List<Pod> leaving(Workload workload, boolean serving) {
        return workload.pods().stream()
                .filter(pod -> !pod.terminating()
                        && snapshot.serves(pod) == serving
                        && snapshot.node(pod.node())
                                .filter(node -> !node.isDead() && roles.isBeingEmptied(node))
                                .isPresent())
                .toList();
    }

    /** How many of its Ready pods may go now. A lone replica can only move by being missing for a moment. */
    private int allowance(Workload workload) {
        boolean budgeted = workload.pods().stream()
                .findFirst()
                .filter(pod -> !snapshot.budgetsOf(pod).isEmpty())
                .isPresent();
        int unavailable = budgeted ? workload.desired() - 1 : workload.desired() * UNAVAILABLE_PERCENT / 100;
        return Math.max(1, unavailable) - Math.max(0, workload.desired() - workload.ready());
    }

    /** The API server has the last word. This spares it the requests that it would refuse. */
    private boolean spend(Pod pod, Map<DisruptionBudget, Integer> spent) {
        List<DisruptionBudget> budgets = snapshot.budgetsOf(pod);
        for (DisruptionBudget budget : budgets) {
            budget.obstacle().ifPresent(obstacle -> plan.blocked(pod, obstacle));
            if (spent.getOrDefault(budget, 0) >= budget.allowed()) {
                return false;
            }
        }
        budgets.forEach(budget -> spent.merge(budget, 1, Integer::sum));
        return true;
    }
}
