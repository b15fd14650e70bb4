package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Fences a domain's dead Nodes on a person's word. No object asks the service to, since others could write that. */
public record ManualFence(WorkloadAccess access, ClusterState state, String domain) {
    /**
     * @param nodes each dead one that is not fenced, with the pods that wait on it
     * @param died when each did
     */
    public record Found(Map<String, List<String>> nodes, Map<String, Instant> died) {}

    public Found look() {
        WorkloadSnapshot snapshot =
                access.visit(state.cluster().key(), workload -> WorkloadSnapshot.read(workload, List.of(domain)));
        NodeRoles roles = new NodeRoles(state, new PodScope(state), snapshot, List.of());
        Found found = new Found(new TreeMap<>(), new HashMap<>());
        for (WorkloadNode node : snapshot.nodes()) {
            if (node.isDead() && roles.domainOf(node.name()).equals(domain) && !node.hasTaint(Taint.OUT_OF_SERVICE)) {
                found.nodes()
                        .put(
                                node.name(),
                                snapshot.podsOn(node.name()).stream()
                                        .filter(snapshot::needsFence)
                                        .map(pod -> pod.key().toString())
                                        .toList());
                found.died().put(node.name(), node.status().since());
            }
        }
        return found;
    }

    /** Returns the Nodes that it has fenced. One that has been alive since the person looked is left out. */
    public List<String> apply(Found found, LiveClusters live) {
        // Before, so that a user who may not write the record changes nothing. After, as the service may have pruned
        // it.
        record(found, live);
        List<String> fenced = access.visit(state.cluster().key(), workload -> {
            List<String> done = new ArrayList<>();
            for (WorkloadNode node : WorkloadSnapshot.nodesOf(workload, List.of())) {
                if (node.isDead() && node.status().since().equals(found.died().get(node.name()))) {
                    node.change(workload.api(), node.changes().andFenced());
                    done.add(node.name());
                }
            }
            return done;
        });
        record(found, live);
        return fenced;
    }

    private void record(Found found, LiveClusters live) {
        for (int attempt = 1; ; attempt++) {
            ClusterContext context =
                    live.read(state.cluster().key()).orElse(state).context();
            try {
                live.records()
                        .sync(
                                context,
                                NodeRecord.RECORDS,
                                context.recorded(NodeRecord.RECORDS)
                                        .alsoChanging(found.nodes().keySet()));
                return;
            } catch (ApiException e) {
                if (!e.isConflict() || attempt == 5) {
                    throw e;
                }
            }
        }
    }
}
