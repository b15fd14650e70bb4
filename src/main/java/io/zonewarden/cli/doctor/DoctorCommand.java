package io.zonewarden.cli.doctor;

import io.zonewarden.cli.common.ClusterOptions;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.platform.text.Durations;
import java.io.PrintWriter;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description = "Check that the install works, and give the remedy for each fault. It sends only reads and dry"
                + " runs. It finds the install in any namespace, unless -n names one.",
        footer = "%nExits 0 when it works, 1 on a fault, and 2 when it found none but could not make every check.")
@SuppressWarnings("NullAway.Init")
public final class DoctorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private ClusterOptions options = new ClusterOptions();

    @Option(
            names = "--since",
            paramLabel = "DURATION",
            description = "How far back to look for Machines that were admitted without a domain. Default: 1h.")
    private String since = "1h";

    @Override
    public Integer call() {
        Duration lately = Durations.parse(since)
                .orElseThrow(
                        () -> new CommandFailure("--since: \"" + since + "\" is not a duration; write 10m or 24h"));
        DoctorReport report = new DoctorReport(
                new Doctor(options.api(), options.givenNamespace(), lately, Clock.systemUTC()).examine());
        PrintWriter out = command.commandLine().getOut();
        if (options.json()) {
            out.println(report.toJson().toPrettyString());
        } else {
            report.lines().forEach(out::println);
        }
        return report.exitCode();
    }
}
