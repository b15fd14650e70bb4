package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.workloads.Obstacle;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.Workload;
import io.zonewarden.resilience.workloads.WorkloadName;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Which workloads an outage has left short, and why those stay so that we cannot help. */
record AffectedWorkloads(
        ClusterState state, WorkloadSnapshot snapshot, NodeRoles roles, Map<WorkloadName, Obstacle> obstacles) {
    /** Nothing that happens within seconds will end it. */
    static boolean isLasting(WorkloadImpact.Affected workload) {
        return !workload.reason().isEmpty() && !workload.reason().equals(Obstacle.Kind.NEEDS_FENCE.label());
    }

    List<WorkloadImpact.Affected> by(Outage outage) {
        Set<String> wereShort = outage.status().workloads().stream()
                .flatMap(impact -> impact.affected().stream())
                .filter(WorkloadImpact.Affected::isShort)
                .map(WorkloadImpact.Affected::name)
                .collect(Collectors.toSet());
        boolean roomIsComing = roomIsComing(outage);
        List<WorkloadImpact.Affected> affected = new ArrayList<>();
        for (Workload workload : snapshot.workloads()) {
            int left = (int) workload.pods().stream()
                    .filter(pod -> outage.isShifted()
                            && !pod.terminating()
                            && roles.domainOf(pod.node()).equals(outage.domain()))
                    .count();
            if (left > 0
                    || (workload.isShort()
                            && (wereShort.contains(workload.name().toString())
                                    || workload.pods().stream().anyMatch(pod -> isHit(pod, outage))))) {
                Optional<Obstacle> obstacle = Optional.ofNullable(obstacles.get(workload.name()))
                        .filter(found -> found.kind() != Obstacle.Kind.NO_ROOM || !roomIsComing);
                affected.add(new WorkloadImpact.Affected(
                        workload.name().toString(),
                        workload.ready(),
                        workload.desired(),
                        left,
                        workload.ready(),
                        obstacle.map(found -> found.kind().label()).orElse(""),
                        obstacle.map(Obstacle::text).orElse("")));
            }
        }
        return affected;
    }

    /** A pod that was failing before the outage, somewhere else, is no part of it. */
    private boolean isHit(Pod pod, Outage outage) {
        return !snapshot.serves(pod)
                && (roles.domainOf(pod.node()).equals(outage.domain())
                        || (!pod.created().isBefore(outage.since()) && !pod.terminating()));
    }

    private boolean roomIsComing(Outage outage) {
        PlacementPolicy.OutageSpec policy = state.policy().outage();
        return state.machines().stream()
                        .anyMatch(machine -> machine.joining()
                                && !machine.failedToLaunch(state.settings().provisionTimeout(), state.now()))
                || outage.status()
                        .shift()
                        .filter(shift -> shift.since().plusSeconds(10).isAfter(state.now()))
                        .isPresent()
                || (policy.replaces()
                        && outage.status()
                                .phaseSince()
                                .plus(policy.after())
                                .plusSeconds(10)
                                .isAfter(state.now()));
    }
}
