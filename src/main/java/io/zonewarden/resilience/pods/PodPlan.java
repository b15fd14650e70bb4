package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.resilience.workloads.Destination;
import io.zonewarden.resilience.workloads.Obstacle;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.WorkloadName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What one pass wants of a workload cluster, as its steps add to it. */
final class PodPlan {
    final List<PodRemoval> removals = new ArrayList<>();
    final Set<Destination.NodeLabel> labelsOff = new HashSet<>();
    final Set<String> fenced = new TreeSet<>();

    /** See {@link NodeRecord}. */
    final Set<String> toFence = new TreeSet<>();

    final Set<String> emptied = new TreeSet<>();

    /** The first that each workload has met. */
    final Map<WorkloadName, Obstacle> obstacles = new HashMap<>();

    void blocked(Pod pod, Obstacle obstacle) {
        obstacles.putIfAbsent(pod.workload(), obstacle);
    }
}
