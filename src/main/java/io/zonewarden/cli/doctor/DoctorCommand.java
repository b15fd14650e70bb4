package io.zonewarden.cli.doctor;

import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ConnectionOptions;
import io.zonewarden.cli.common.OutputOption;
import io.zonewarden.platform.text.Durations;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Check that the install works, and give the remedy for each fault. It sends only reads and dry"
                + " runs. It finds the install in any namespace, unless -n names one.",
        footer = "%nExits 0 when it works, 1 on a fault, and 2 when it found none but could not make every check.")
public final class DoctorCommand implements Callable<Integer> {
    @Mixin
    private ConnectionOptions connection = new ConnectionOptions();

    @Mixin
    private OutputOption output = new OutputOption();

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
                new Doctor(connection.api(), connection.givenNamespace(), lately, Clock.systemUTC()).examine());
        if (output.json()) {
            output.print(report.toJson());
        } else {
            output.print(report.lines());
        }
        return report.exitCode();
    }
}
