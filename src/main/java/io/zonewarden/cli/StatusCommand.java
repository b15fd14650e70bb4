package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.disruption.Preview;
import io.zonewarden.json.Json;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "status", description = "Show how each Cluster's Machines are spread, and how healthy it is.")
@SuppressWarnings("NullAway.Init")
final class StatusCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private SnapshotOptions source = new SnapshotOptions();

    @Override
    public void run() {
        List<ClusterSnapshot> snapshots = source.read();
        Optional<Boolean> leader = source.api()
                .flatMap(api -> LeaderNotice.check(
                        api, source.serviceNamespace(), "health and back-offs are not kept up to date", source::warn));
        ObjectNode json = Json.object();
        leader.ifPresent(held -> json.put("leader", held));
        ClusterReport.print(
                snapshots.stream()
                        .map(snapshot -> StatusReport.of(snapshot, new Preview(snapshot, source.api())))
                        .map(report -> leader.orElse(true) ? report : report.withoutLeader())
                        .toList(),
                json,
                source.json(),
                command.commandLine().getOut());
    }
}
