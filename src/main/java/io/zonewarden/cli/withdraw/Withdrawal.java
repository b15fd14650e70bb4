package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cli.withdraw.Editor.Kind;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.certs.SecretFormat;
import io.zonewarden.platform.controller.LeaderLease;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.text.Text;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * One run over a whole management cluster. Each write leaves what the next run needs, so a run that is broken off can
 * be repeated. It deletes only what we created for ourselves, and never a Machine.
 */
public final class Withdrawal {
    private static final List<String> RECORD_LABELS =
            List.of("zonewarden.io/ledger", "app.kubernetes.io/managed-by=zonewarden");

    private final KubeApi api;
    private final Editor editor;
    private final NodeRelease nodes;

    /** Their marks and records stay, since those say what is still to be undone. */
    private final Set<Key> unfinished = new HashSet<>();

    public Withdrawal(KubeApi api, boolean dryRun) {
        this.api = api;
        this.editor = new Editor(api, dryRun);
        this.nodes = new NodeRelease(api, editor, dryRun);
    }

    /**
     * @param serviceNamespace where to look for our Secret, beside the namespace of our Lease
     * @param deleteDead dead originals go back to their MachineSets too, which delete them
     */
    public WithdrawalReport everything(String serviceNamespace, boolean deleteDead) {
        PoolRelease pools = new PoolRelease(api, editor);
        pools.releaseChildren();
        unfinished.addAll(nodes.restoreAll());
        editor.served("Machine", Kinds.MACHINES).ifPresent(kind -> machines(kind, deleteDead));
        editor.served("Cluster", Kinds.CLUSTERS).ifPresent(this::clusters);
        pools.cleanSets();
        ownObjects(serviceNamespace);
        return editor.report();
    }

    /** Lets ZonalPools be deleted while the service is off. It puts the finalizers back when it starts. */
    public WithdrawalReport finalizers() {
        new PoolRelease(api, editor).removeFinalizers();
        return editor.report();
    }

    private void machines(Kind machines, boolean deleteDead) {
        Set<Key> concerned = new TreeSet<>();
        boolean listed = editor.attempt(() -> api.forEach(machines.resource(), Selection.ALL, object -> {
            Machine machine = Machine.of(object);
            if (HandBack.concerns(machine)) {
                concerned.add(machine.cluster());
            }
        }));
        if (!listed) {
            return;
        }
        concerned.removeAll(unfinished);
        for (Key cluster : concerned) {
            int failures = editor.failures();
            editor.attempt(() -> handBack(machines, cluster, deleteDead));
            if (editor.failures() > failures) {
                unfinished.add(cluster);
            }
        }

        editor.editAll(
                machines,
                Selection.ALL,
                object -> !unfinished.contains(Machine.of(object).cluster()),
                MarkRemoval::offMachine);
    }

    private void handBack(Kind machines, Key cluster, boolean deleteDead) {
        LiveClusters live = new LiveClusters(api, "", Settings.DEFAULT, Clock.systemUTC());
        live.context(cluster, new ClusterRecords(List.of(), live.outages(cluster)))
                .map(live::complete)
                .map(state -> new HandBack(state, deleteDead))
                .ifPresent(plan -> {
                    for (HandBack.Step step : plan.steps()) {
                        if (!editor.edit(machines, step.machine(), step.edit())) {
                            return;
                        }
                    }
                    plan.consequences().forEach(editor::consequence);
                });
    }

    private void clusters(Kind clusters) {
        Set<String> gated = new TreeSet<>();
        editor.editAll(clusters, Selection.ALL, any -> true, cluster -> {
            if (cluster.path("spec").findValuesAsText("conditionType").contains(MarkRemoval.CONDITION)) {
                gated.add(Key.of(cluster).toString());
            }
            return MarkRemoval.offCluster(cluster);
        });
        if (!gated.isEmpty()) {
            editor.consequence(
                    "Take " + MarkRemoval.CONDITION + " out of spec.availabilityGates, or these Clusters are never"
                            + " Available again: " + Text.list(List.copyOf(gated)) + ".");
        }
    }

    /** They would go with our namespace, but Helm leaves that, and it may be shared. */
    private void ownObjects(String serviceNamespace) {
        editor.deleteAll(
                new Kind("Event", Resource.EVENTS),
                new Selection("", "", "source=zonewarden", false),
                event -> Json.text(event.at("/source/component")).equals("zonewarden"));
        // After a failure, the next run needs them to tell which Machines are replacements.
        editor.served(Outage.KIND, List.of(Outage.RESOURCE))
                .filter(kind -> editor.failures() == 0)
                .ifPresent(kind -> editor.deleteAll(kind, Selection.ALL.onlyMetadata(), any -> true));
        for (String label : RECORD_LABELS) {
            editor.deleteAll(
                    new Kind("ConfigMap", Resource.CONFIG_MAPS),
                    Selection.ALL.withLabels(label).onlyMetadata(),
                    this::isSpentRecord);
        }
        Set<String> namespaces = new TreeSet<>(Set.of(serviceNamespace));
        Selection leader = Selection.ALL.named(LeaderLease.NAME);
        editor.attempt(() -> api.forEach(
                LeaderLease.LEASES,
                leader,
                lease -> namespaces.add(Key.of(lease).namespace())));
        namespaces.forEach(namespace -> editor.deleteAll(
                new Kind("Secret", Resource.SECRETS),
                Selection.in(namespace)
                        .named(SecretFormat.NAME)
                        .withLabels("app.kubernetes.io/name=zonewarden")
                        .onlyMetadata(),
                any -> true));
        // Last, as it tells the next run where the service was.
        if (editor.failures() == 0) {
            editor.deleteAll(new Kind("Lease", LeaderLease.LEASES), leader, any -> true);
        }
    }

    private boolean isSpentRecord(JsonNode configMap) {
        Key key = Key.of(configMap);
        return unfinished.stream()
                        .noneMatch(cluster -> NodeRecord.RECORDS
                                .keyOf(key.namespace(), cluster)
                                .equals(key))
                && key.name().matches("zonewarden-(settings|[a-z-]+-[0-9a-f]{20})");
    }
}
