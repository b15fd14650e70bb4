package io.zonewarden.cli.withdraw;

import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import io.zonewarden.resilience.workloads.NodeChanges;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import io.zonewarden.resilience.workloads.WorkloadConnection;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Undoes our changes to the Nodes of workload clusters, with the user's own rights. */
record NodeRelease(KubeApi api, Editor editor, boolean dryRun) {
    /** Returns the Clusters where that has failed. Their records stay, for the next run. */
    Set<Key> restoreAll() {
        Set<Key> concerned = new TreeSet<>();
        editor.attempt(() -> api.forEach(
                Resource.CONFIG_MAPS,
                Selection.ALL.withLabels(Marks.PREFIX + NodeRecord.RECORDS.name()),
                object -> concerned.add(NodeRecord.RECORDS.read(object).cluster())));
        WorkloadAccess access = new KubeconfigSecrets(api, Environment.system());
        LiveClusters live = new LiveClusters(api, "", Settings.DEFAULT, Clock.systemUTC());
        Set<Key> failed = new HashSet<>();
        for (Key cluster : concerned) {
            try {
                if (live.cluster(cluster).filter(found -> !found.deleting()).isPresent()) {
                    access.visit(cluster, workload -> restore(cluster, workload));
                }
            } catch (WorkloadUnreachableException | ApiException e) {
                editor.failed("the Nodes of Cluster " + cluster + " still bear our changes: " + e.getMessage());
                failed.add(cluster);
            }
        }
        return failed;
    }

    private List<WorkloadNode> restore(Key cluster, WorkloadConnection workload) {
        List<WorkloadNode> changed = WorkloadSnapshot.nodesOf(workload, List.of()).stream()
                .filter(node -> !node.changes().isEmpty())
                .toList();
        for (WorkloadNode node : changed) {
            if (!dryRun) {
                node.change(workload.api(), NodeChanges.NONE);
            }
            editor.record(
                    "Node",
                    cluster.sibling(cluster.name() + "/" + node.name()),
                    List.of("put back its labels, taints and cordon"));
        }
        if (changed.stream()
                .anyMatch(node -> node.isDead() && !node.changes().labelsOff().isEmpty())) {
            editor.consequence(
                    "Cluster " + cluster
                            + ": its dead Nodes count in hard spreads again, so new pods may wait until those Nodes return or are deleted.");
        }
        return changed;
    }
}
