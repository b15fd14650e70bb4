package io.zonewarden.cli.survey;

import io.zonewarden.cli.common.ClusterSource;
import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.PageFormat;
import io.zonewarden.cli.common.Printer;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.resilience.survey.Managers;
import io.zonewarden.resilience.survey.Survey;
import io.zonewarden.resilience.survey.WorkloadRisks;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "survey",
        description = "Show whether each Cluster survives the loss of any one failure domain, and exit 1 if one may"
                + " not. It only reads, and needs nothing installed.")
public final class SurveyCommand implements Callable<Integer> {

    private static final int AT_ONCE = 100;

    @Mixin
    private Printer printer = new Printer();

    @Mixin
    private ClusterSource source = new ClusterSource();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), json, or html for one self-contained page.")
    private PageFormat output = PageFormat.TEXT;

    @Option(
            names = "--workloads",
            description =
                    "Also read each workload cluster, through its kubeconfig Secret, and say which applications go down or stay short.")
    private boolean workloads;

    @Override
    public Integer call() {
        if (workloads && source.api().isEmpty()) {
            throw new CommandFailure(
                    "--workloads needs the live management cluster, for its kubeconfig Secrets; leave out -f");
        }
        List<ClusterState> states = source.readForSurvey();
        Optional<KubeApi> management = workloads ? source.api() : Optional.empty();
        List<Survey> surveys = management
                .map(api -> withWorkloads(states, api))
                .orElseGet(() -> states.stream().map(Survey::of).toList());
        SurveyReport report = new SurveyReport(
                surveys.stream().sorted(Survey.WORST_FIRST).toList(), management.map(Managers::describe));
        switch (output) {
            case TEXT -> printer.print(report.lines());
            case JSON -> printer.print(report.toJson());
            case HTML -> printer.out().println(new SurveyPage(report, Instant.now()).html());
        }
        return report.atRisk() > 0 ? ExitCode.FINDINGS : ExitCode.FINE;
    }

    /** Side by side, each with memory of its own, so that the whole takes about as long as the slowest. */
    private static List<Survey> withWorkloads(List<ClusterState> states, KubeApi management) {
        KubeconfigSecrets secrets = new KubeconfigSecrets(management, Environment.system());
        return Threads.inParallel(
                "survey", AT_ONCE, states, state -> WorkloadRisks.survey(state, secrets.withOwnMemory()));
    }
}
