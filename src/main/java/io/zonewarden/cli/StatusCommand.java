package io.zonewarden.cli;

import java.time.Instant;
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
        Instant now = Instant.now();
        ClusterReport.print(
                source.read().stream().map(entry -> StatusReport.of(entry, now)).toList(),
                source.json(),
                command.commandLine().getOut());
    }
}
