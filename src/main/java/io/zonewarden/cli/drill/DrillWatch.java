package io.zonewarden.cli.drill;

import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.workloads.NodeDomains;
import io.zonewarden.resilience.workloads.Workload;
import io.zonewarden.resilience.workloads.WorkloadName;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Follows the workloads that were whole when a drill began. */
final class DrillWatch {
    private static final class Seen {
        final int desired;
        final int inDomain;
        int lowest;

        /** How many of its pods serve, and how many are in the domain. */
        List<Integer> counts = List.of();

        Instant changed = Instant.MIN;
        boolean isShort;
        int left;

        Seen(int desired, int inDomain) {
            this.desired = desired;
            this.inDomain = inDomain;
            this.lowest = desired;
        }
    }

    private final Map<WorkloadName, Seen> seen = new LinkedHashMap<>();
    private final String domain;

    DrillWatch(ClusterState state, WorkloadSnapshot snapshot, String domain) {
        this.domain = domain;
        NodeDomains domains = new NodeDomains(state, snapshot);
        for (Workload workload : snapshot.workloads()) {
            if (workload.desired() > 0 && !workload.isShort()) {
                seen.put(workload.name(), new Seen(workload.desired(), inDomain(workload, domains)));
            }
        }
    }

    /** One that has gone, as a Job does, is neither short nor left. */
    void look(ClusterState state, WorkloadSnapshot snapshot) {
        NodeDomains domains = new NodeDomains(state, snapshot);
        for (Seen one : seen.values()) {
            one.isShort = false;
            one.left = 0;
        }
        for (Workload workload : snapshot.workloads()) {
            Seen one = seen.get(workload.name());
            if (one != null) {
                // A scale-up is not the drill's doing.
                one.isShort = workload.ready() < Math.min(one.desired, workload.desired());
                one.left = inDomain(workload, domains);
                one.lowest = one.isShort ? Math.min(one.lowest, workload.ready()) : one.lowest;
                if (!one.counts.equals(List.of(workload.ready(), one.left))) {
                    one.counts = List.of(workload.ready(), one.left);
                    one.changed = state.now();
                }
            }
        }
    }

    /** Those that have been short since then, with nothing coming or going. */
    List<String> shortSince(Instant time) {
        return named(one -> one.isShort && !one.changed.isAfter(time));
    }

    List<String> shortNow() {
        return named(one -> one.isShort);
    }

    /** Those that are short, or still have a pod in the domain. */
    List<String> unfinished() {
        return named(one -> one.isShort || one.left > 0);
    }

    List<DrillReport.Tracked> tracked() {
        List<DrillReport.Tracked> all = new ArrayList<>();
        seen.forEach((name, one) -> {
            if (one.inDomain > 0 || one.lowest < one.desired) {
                all.add(new DrillReport.Tracked(name.toString(), one.desired, one.inDomain, one.lowest));
            }
        });
        all.sort(Comparator.comparing(one -> (double) one.lowest() / one.desired()));
        return all;
    }

    private int inDomain(Workload workload, NodeDomains domains) {
        return (int) workload.pods().stream()
                .filter(pod -> !pod.terminating() && domains.of(pod.node()).equals(domain))
                .count();
    }

    private List<String> named(Predicate<Seen> which) {
        return seen.entrySet().stream()
                .filter(entry -> which.test(entry.getValue()))
                .map(entry -> entry.getKey().toString())
                .toList();
    }
}
