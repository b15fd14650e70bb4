package io.zonewarden.cli.health;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.OutageReport;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kubeconfig.Kubeconfig;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import io.zonewarden.resilience.health.HealthReport;
import io.zonewarden.resilience.health.LiveCheck;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "health",
        description = "Check that a Cluster has sufficient nodes, by reading its workload cluster.",
        footer = "%nExits 0 when healthy or progressing, 1 when unhealthy, and 2 when it could not tell.")
public final class HealthCommand implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "CLUSTER",
            description = "The Cluster's name. With --gardener, the namespace, unless -n gives it.")
    private String name = "";

    @Option(
            names = "--gardener",
            description = "Check a namespace of Gardener's MachineDeployments. Needs --workload-kubeconfig.")
    private boolean gardener;

    @Option(
            names = "--workload-kubeconfig",
            paramLabel = "FILE",
            description = "The workload cluster's kubeconfig. Default: the Secret <CLUSTER>-kubeconfig.")
    private @Nullable Path workloadKubeconfig;

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private OutputOption output = new OutputOption();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Override
    public Integer call() {
        if (gardener && workloadKubeconfig == null) {
            throw new CommandFailure("--gardener needs --workload-kubeconfig FILE, to list the shoot's Nodes");
        }
        if (!gardener && name.isEmpty()) {
            throw new CommandFailure("name a Cluster: zonewarden health CLUSTER");
        }
        LiveClusters live = LiveClusters.forCommand(connection.api(), service.name());
        LiveCheck check = new LiveCheck(live, Environment.system());
        Optional<KubeApi> workload = Optional.ofNullable(workloadKubeconfig)
                .map(file -> ConnectionOptions.connect(Kubeconfig.read(file, "", Environment.system())));
        Key key = gardener ? new Key("", shootNamespace()) : new Key(connection.namespace(), name);
        HealthReport report =
                gardener ? check.gardener(key.name(), workload.orElseThrow()) : check.cluster(key, workload);
        Optional<OutageReport> outage = gardener ? Optional.empty() : outage(live, key);
        if (output.json()) {
            ObjectNode json = json(key, report);
            outage.ifPresent(found -> found.addTo(json));
            output.print(json);
        } else {
            print(key, report, outage.map(OutageReport::lines).orElse(List.of()));
        }
        return switch (report.state()) {
            case HEALTHY, PROGRESSING -> ExitCode.FINE;
            case UNHEALTHY -> ExitCode.FINDINGS;
            case UNKNOWN -> ExitCode.FAILED;
        };
    }

    /** The check itself needs no permission for policies and MachineSets, so without them this part is left out. */
    private Optional<OutageReport> outage(LiveClusters live, Key key) {
        try {
            return live.context(key, new ClusterRecords(List.of(), live.outages(key)))
                    .map(live::complete)
                    .map(state -> OutageReport.of(state, new Preview(state, Replacements.unchecked())));
        } catch (ApiException e) {
            output.warn("held and detached Machines are left out: " + e.getMessage());
            return Optional.empty();
        }
    }

    private String shootNamespace() {
        return name.isEmpty()
                ? connection.namespace()
                : connection.givenNamespace().orElse(name);
    }

    private void print(Key key, HealthReport report, List<String> more) {
        output.print(List.of(
                key + ": " + report.state().text() + " (" + report.reason().text() + ")", report.detail()));
        output.print(more);
        if (report.domains().isEmpty()) {
            return;
        }
        int width = report.domains().keySet().stream()
                .mapToInt(domain -> Text.printable(domain).length())
                .reduce("DOMAIN".length(), Math::max);
        String row = "%-" + width + "s  %7s  %10s  %9s%n";
        PrintWriter out = output.out();
        out.println();
        out.printf(row, "DOMAIN", "DESIRED", "REGISTERED", "AVAILABLE");
        report.domains()
                .forEach((domain, counts) -> out.printf(
                        row, Text.printable(domain), counts.desired(), counts.registered(), counts.available()));
    }

    private ObjectNode json(Key key, HealthReport report) {
        ObjectNode json = gardener
                ? Json.object().put("namespace", key.name())
                : Json.object().put("namespace", key.namespace()).put("cluster", key.name());
        json.put("state", report.state().text())
                .put("reason", report.reason().text())
                .put("detail", report.detail());
        report.workers().ifPresent(counts -> put(json.putObject("workers"), counts));
        ArrayNode domains = json.putArray("domains");
        report.domains().forEach((domain, counts) -> put(domains.addObject().put("name", domain), counts));
        ArrayNode machines = json.putArray("unavailableMachines");
        for (HealthReport.Fault fault : report.faults()) {
            machines.addObject()
                    .put("name", fault.machine())
                    .put("domain", fault.domain())
                    .put("trouble", fault.trouble());
        }
        return json;
    }

    private static void put(ObjectNode target, HealthReport.Counts counts) {
        target.put("desired", counts.desired())
                .put("registered", counts.registered())
                .put("available", counts.available());
    }
}
