package io.zonewarden.cli;

import io.quarkus.runtime.annotations.QuarkusMain;
import io.zonewarden.cli.check.CheckCommand;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.Version;
import io.zonewarden.cli.cordon.CordonCommand;
import io.zonewarden.cli.cordon.DrainCommand;
import io.zonewarden.cli.cordon.ShiftCommand;
import io.zonewarden.cli.cordon.UncordonCommand;
import io.zonewarden.cli.demo.DemoCommand;
import io.zonewarden.cli.doctor.DoctorCommand;
import io.zonewarden.cli.drill.DrillCommand;
import io.zonewarden.cli.fence.FenceCommand;
import io.zonewarden.cli.health.HealthCommand;
import io.zonewarden.cli.outages.OutagesCommand;
import io.zonewarden.cli.plan.PlanCommand;
import io.zonewarden.cli.serve.ServeCommand;
import io.zonewarden.cli.status.StatusCommand;
import io.zonewarden.cli.survey.SurveyCommand;
import io.zonewarden.cli.withdraw.WithdrawCommand;
import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.UnusableCertificateException;
import io.zonewarden.platform.kubeconfig.KubeconfigException;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.resilience.workloads.WorkloadUnreachableException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. Only {@code serve} and {@code demo} start Quarkus, so no other command opens a port. */
@QuarkusMain
@Command(
        name = "zonewarden",
        description = "The admission service of a Cluster API management cluster.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Version.class,
        subcommands = {
            ServeCommand.class,
            DemoCommand.class,
            CheckCommand.class,
            SurveyCommand.class,
            StatusCommand.class,
            PlanCommand.class,
            HealthCommand.class,
            OutagesCommand.class,
            FenceCommand.class,
            CordonCommand.class,
            DrainCommand.class,
            ShiftCommand.class,
            DrillCommand.class,
            UncordonCommand.class,
            DoctorCommand.class,
            WithdrawCommand.class,
            AutoComplete.GenerateCompletion.class
        })
public final class Main {
    private Main() {}

    public static void main(String... arguments) {
        int code = ExitCode.FAILED;
        try {
            code = commandLine().execute(arguments);
        } catch (Error crash) {
            // Left uncaught it would exit with 1, which means findings.
            crash.printStackTrace(System.err);
        }
        System.exit(code);
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setOut(new PrintWriter(new OutputStreamWriter(System.out, StandardCharsets.UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(System.err, StandardCharsets.UTF_8), true))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, command));
    }

    private static int report(Exception failure, CommandLine command) {
        if (failure instanceof CommandFailure
                || failure instanceof ConfigurationException
                || failure instanceof KubeconfigException
                || failure instanceof UnusableCertificateException
                || failure instanceof ManifestException
                || failure instanceof WorkloadUnreachableException
                || failure instanceof ApiException) {
            command.getErr().println("zonewarden: " + Text.printable(String.valueOf(failure.getMessage())));
        } else {
            failure.printStackTrace(command.getErr());
        }
        command.getErr().flush();
        return ExitCode.FAILED;
    }
}
