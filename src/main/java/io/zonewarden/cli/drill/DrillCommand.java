package io.zonewarden.cli.drill;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.DurationOption;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.LeaderNotice;
import io.zonewarden.cli.common.PageFormat;
import io.zonewarden.cli.common.Printer;
import io.zonewarden.cli.common.SelectorOption;
import io.zonewarden.cli.common.ServiceNamespaceOption;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import io.zonewarden.resilience.workloads.WorkloadAccess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drill",
        description =
                "Shift a domain, see whether every workload lives without it, and put all back. It refuses to begin if a workload could not leave.",
        footer =
                "%nExits 0 if it passed, and 1 if it failed or was refused. If it is killed, the shift still ends on time.")
public final class DrillCommand implements Callable<Integer> {
    @Parameters(index = "0", arity = "0..1", paramLabel = "CLUSTER", description = "The Cluster's name.")
    private String clusterName = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "DOMAIN", description = "One of its failure domains.")
    private String domain = "";

    @Option(
            names = "--rotate",
            description =
                    "In place of CLUSTER DOMAIN: each Cluster that -l and -n select, one at a time, in the domain that it has gone longest without. It stops at a failure.")
    private boolean rotate;

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "How long the workloads must stay whole without the domain. Default: 5m.")
    private String hold = "5m";

    @Option(
            names = "--deadline",
            paramLabel = "DURATION",
            description = "By when they must be whole outside it. Default: 15m.")
    private String deadline = "15m";

    @Option(
            names = "--tolerance",
            paramLabel = "DURATION",
            description = "For how long a workload may be short while no pod of it comes or goes. Default: 2m.")
    private String tolerance = "2m";

    @Option(
            names = "--check",
            paramLabel = "COMMAND",
            description = "A shell command that must succeed, before the drill and every ten seconds in it.")
    private String check = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), json, or html for one self-contained page.")
    private PageFormat output = PageFormat.TEXT;

    @Mixin
    private SelectorOption selector = new SelectorOption();

    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private ServiceNamespaceOption service = new ServiceNamespaceOption();

    @Mixin
    private Printer printer = new Printer();

    @Override
    public Integer call() {
        if (rotate
                ? !clusterName.isEmpty() || selector.get().selectsAll()
                : domain.isEmpty() || !selector.get().selectsAll()) {
            throw new CommandFailure("give either CLUSTER DOMAIN, or --rotate -l SELECTOR");
        }
        Duration within = DurationOption.parse("--deadline", deadline);
        Duration stay = DurationOption.parse("--for", hold);
        Duration patience = DurationOption.parse("--tolerance", tolerance);
        LiveClusters live = LiveClusters.forCommand(connection.api(), service.name());
        Map<Key, String> targets = rotate ? rotation(live) : named(live);
        if (!LeaderNotice.check(connection.api(), service.name(), "nothing would be shifted", printer::warn)
                .orElse(true)) {
            throw new CommandFailure("nothing was changed; run zonewarden doctor");
        }
        WorkloadAccess access = new KubeconfigSecrets(connection.api(), Environment.system());
        List<DrillReport> reports = new ArrayList<>();
        for (Map.Entry<Key, String> target : targets.entrySet()) {
            Drill.Terms terms = new Drill.Terms(
                    within,
                    stay,
                    patience,
                    new UserCheck(check, target.getKey(), target.getValue()),
                    () -> Threads.sleep(1_000),
                    printer::printToError);
            DrillReport report =
                    runUnlessInterrupted(new Drill(live, access, target.getKey(), target.getValue(), terms));
            reports.add(report);
            if (report.verdict() == DrillReport.Verdict.FAILED) {
                break;
            }
        }
        print(reports);
        return reports.stream().allMatch(report -> report.verdict() == DrillReport.Verdict.PASSED)
                ? ExitCode.FINE
                : ExitCode.FINDINGS;
    }

    private static DrillReport runUnlessInterrupted(Drill drill) {
        Thread onExit = new Thread(drill::abandon);
        Runtime.getRuntime().addShutdownHook(onExit);
        try {
            return drill.run();
        } finally {
            Runtime.getRuntime().removeShutdownHook(onExit);
        }
    }

    private Map<Key, String> named(LiveClusters live) {
        Key key = new Key(connection.namespace(), clusterName);
        Cluster cluster = live.cluster(key).orElseThrow(() -> CommandFailure.noCluster(key));
        if (!cluster.domainNames().contains(domain)) {
            throw new CommandFailure(
                    "Cluster " + key + " does not publish \"" + domain + "\"; use one of " + cluster.domainNames());
        }
        return Map.of(key, domain);
    }

    private Map<Key, String> rotation(LiveClusters live) {
        Map<Key, String> targets = new TreeMap<>();
        for (ClusterContext context :
                live.readContexts(Selection.in(connection.givenNamespace().orElse("")), printer::warn)) {
            if (selector.get().matches(context.cluster().labels())
                    && !context.cluster().deleting()) {
                context.cluster().domainNames().stream()
                        .min(Comparator.comparing(name -> Outage.lastDrill(context.records().outages().stream()
                                        .filter(outage -> outage.domain().equals(name))
                                        .toList())
                                .map(Outage::since)
                                .orElse(Instant.MIN)))
                        .ifPresent(name -> targets.put(context.cluster().key(), name));
            }
        }
        if (targets.isEmpty()) {
            throw new CommandFailure("no Cluster with failure domains is selected; check -l, -n and --context");
        }
        return targets;
    }

    private void print(List<DrillReport> reports) {
        switch (output) {
            case TEXT -> reports.forEach(report -> printer.print(report.lines()));
            case HTML -> printer.out().println(new DrillPage(reports).html());
            case JSON -> {
                DrillReport worst = Collections.max(reports, Comparator.comparing(DrillReport::verdict));
                ObjectNode all = Json.object().put("verdict", OutageFormat.text(worst.verdict()));
                all.putArray("drills")
                        .addAll(reports.stream().map(DrillReport::toJson).toList());
                printer.print(rotate ? all : worst.toJson());
            }
        }
    }
}
