package io.zonewarden.cli.plan;

import io.zonewarden.cli.common.ClusterReport;
import io.zonewarden.cli.common.ClusterSource;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = "Show where each pool's next Machines would go and why, and what rebalancing would move."
                + " Changes nothing.")
public final class PlanCommand implements Runnable {
    private static final int MAX_COUNT = 1_000;

    @Mixin
    private ClusterSource source = new ClusterSource();

    @Mixin
    private OutputOption output = new OutputOption();

    @Option(
            names = "--count",
            paramLabel = "N",
            description = "Machines to place in each pool. Default: 3, or with --lose as many as the pool loses.")
    private @Nullable Integer count;

    @Option(names = "--pool", paramLabel = "NAME", description = "Only this MachineDeployment, or control-plane.")
    private String pool = "";

    @Option(
            names = "--lose",
            paramLabel = "DOMAIN",
            description = "Suppose that this domain and its Machines are gone.")
    private String lost = "";

    @Override
    public void run() {
        if (count != null && (count < 0 || count > MAX_COUNT)) {
            throw new CommandFailure("--count is " + count + "; use a number from 0 to " + MAX_COUNT);
        }
        List<ClusterState> states = source.read();
        Replacements replacements = source.replacements();
        List<String> domains = states.stream()
                .flatMap(state -> state.cluster().domainNames().stream())
                .distinct()
                .toList();
        if (!lost.isEmpty() && !domains.contains(lost)) {
            throw new CommandFailure("--lose: no Cluster here publishes \"" + lost + "\"; use one of " + domains);
        }
        PlanReport.Question question = new PlanReport.Question(Optional.ofNullable(count), pool, lost);
        List<PlanReport> reports = states.stream()
                .map(state -> PlanReport.of(state, question, new Preview(state, replacements)))
                .filter(report -> !report.pools().isEmpty())
                .toList();
        if (reports.isEmpty() && !pool.isEmpty()) {
            throw new CommandFailure("--pool: no pool \"" + pool + "\" here; `zonewarden status` lists them");
        }
        ClusterReport.print(reports, Json.object(), output);
    }
}
