package io.zonewarden.cli.outages;

import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.LeaderNotice;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Selection;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "outages",
        description = "List the open outages or, for one Cluster, show their timelines.",
        footer = "%nExits 1 while workers or pods are missing.",
        subcommands = EndCommand.class)
public final class OutagesCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "CLUSTER",
            description = "If none of its outages is open, the last is shown.")
    private String clusterName = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "Look in every namespace.")
    private boolean allNamespaces;

    @Option(names = "--all", description = "Also show those that are over. They are kept for 30 days.")
    private boolean all;

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Mixin
    private OutputOption output = new OutputOption();

    @Override
    public Integer call() {
        List<Outage> found = list(
                connection.api(), allNamespaces ? Selection.ALL : Selection.in(connection.namespace()), clusterName);
        List<Outage> shown =
                found.stream().filter(outage -> all || outage.isOpen()).toList();
        if (shown.isEmpty() && !clusterName.isEmpty() && !found.isEmpty()) {
            shown = found.subList(found.size() - 1, found.size());
        }
        LeaderNotice.check(connection.api(), service.name(), "outages are not kept up to date", output::warn);
        OutageList list = new OutageList(shown, Instant.now());
        if (output.json()) {
            output.print(list.toJson());
        } else if (shown.isEmpty()) {
            output.print(List.of(
                    "No " + (all ? "" : "open ") + "outage " + (clusterName.isEmpty() ? "" : "of " + clusterName + " ")
                            + (allNamespaces
                                    ? "in any namespace."
                                    : "in namespace " + connection.namespace() + "; -A looks in all.")));
        } else {
            output.print(clusterName.isEmpty() ? list.table() : list.timelines());
        }
        return shown.stream()
                        .anyMatch(outage -> outage.status().shortage().missing() > 0
                                || outage.status()
                                        .workloads()
                                        .filter(impact -> impact.podsMissing() > 0)
                                        .isPresent())
                ? ExitCode.FINDINGS
                : ExitCode.FINE;
    }

    /**
     * By Cluster, and then oldest first.
     *
     * @param cluster "" for all
     */
    static List<Outage> list(KubeApi api, Selection selection, String cluster) {
        if (api.firstServed(List.of(Outage.RESOURCE)).isEmpty()) {
            throw new CommandFailure("this cluster does not serve " + Outage.RESOURCE.qualifiedName()
                    + ", so no outage is recorded; apply k8s/crds, or use --context for the management cluster");
        }
        List<Outage> found = api.list(Outage.RESOURCE, selection, OutageFormat::read).stream()
                .filter(outage -> cluster.isEmpty() || outage.clusterName().equals(cluster))
                .sorted(Comparator.comparing(Outage::cluster).thenComparing(Outage::since))
                .toList();
        if (found.isEmpty()
                && !cluster.isEmpty()
                && api.firstServed(Kinds.CLUSTERS)
                        .filter(clusters -> !api.list(
                                        clusters, selection.named(cluster).onlyMetadata(), Key::of)
                                .isEmpty())
                        .isEmpty()) {
            throw new CommandFailure("no Cluster \"" + cluster + "\"; check its name and -n");
        }
        return found;
    }
}
