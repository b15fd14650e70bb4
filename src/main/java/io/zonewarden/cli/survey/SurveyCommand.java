package io.zonewarden.cli.survey;

import io.zonewarden.cli.common.ClusterSource;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.cli.common.PageFormat;
import io.zonewarden.cli.common.Printer;
import io.zonewarden.resilience.survey.Survey;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "survey",
        description = "Show whether each Cluster survives the loss of any one failure domain, and exit 1 if one may"
                + " not. It only reads, and needs nothing installed.")
public final class SurveyCommand implements Callable<Integer> {

    @Mixin
    private Printer printer = new Printer();

    @Mixin
    private ClusterSource source = new ClusterSource();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), json, or html for one self-contained page.")
    private PageFormat output = PageFormat.TEXT;

    @Override
    public Integer call() {
        SurveyReport report = new SurveyReport(source.readCached().stream()
                .map(Survey::of)
                .sorted(Survey.WORST_FIRST)
                .toList());
        switch (output) {
            case TEXT -> printer.print(report.lines());
            case JSON -> printer.print(report.toJson());
            case HTML -> printer.out().println(new SurveyPage(report, Instant.now()).html());
        }
        return report.atRisk() > 0 ? ExitCode.FINDINGS : ExitCode.FINE;
    }
}
