package io.zonewarden.cli.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.ClusterReport;
import io.zonewarden.cli.common.ClusterSource;
import io.zonewarden.cli.common.LeaderNotice;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Show how each Cluster's Machines are spread, and how healthy it is.")
public final class StatusCommand implements Runnable {
    @Mixin
    private ClusterSource source = new ClusterSource();

    @Mixin
    private OutputOption output = new OutputOption();

    @Override
    public void run() {
        List<ClusterState> states = source.read();
        Replacements replacements = source.replacements();
        Optional<Boolean> leader = source.api()
                .flatMap(api -> LeaderNotice.check(
                        api, source.serviceNamespace(), "health and back-offs are not kept up to date", output::warn));
        ObjectNode json = Json.object();
        leader.ifPresent(held -> json.put("leader", held));
        ClusterReport.print(
                states.stream()
                        .map(state -> StatusReport.of(state, new Preview(state, replacements)))
                        .map(report -> leader.orElse(true) ? report : report.withoutLeader())
                        .toList(),
                json,
                output);
    }
}
