package io.zonewarden.cli.drill;

import static io.zonewarden.cli.common.Html.escape;
import static io.zonewarden.cli.common.Html.join;

import io.zonewarden.cli.common.Html;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.platform.text.Text;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Drills as one page, each with its timeline drawn to scale. */
record DrillPage(List<DrillReport> reports) {
    private static final String STYLE = """
            body { max-width: 1000px; }
            section + section { margin-top: 48px; }
            .Passed { color: #23854d; }
            .Failed { color: #d63a3a; }
            .Refused { color: #b47500; }
            .track { width: 200px; min-width: 200px; }
            .bar { height: 10px; min-width: 2px; background: #3b74c5; border-radius: 2px; }
            """;

    String html() {
        return Html.page("Zonewarden drill", STYLE, join(reports.stream(), DrillPage::section));
    }

    private static String section(DrillReport report) {
        String head = "<h1 class=\"" + OutageFormat.text(report.verdict()) + "\">" + escape(report.headline())
                + "</h1>\n<p class=\"note\">Begun at " + report.began().truncatedTo(ChronoUnit.SECONDS) + ".</p>\n"
                + join(report.summary().stream(), line -> "<p>" + escape(line) + "</p>\n");
        if (report.verdict() == DrillReport.Verdict.REFUSED) {
            return "<section>\n" + head + "</section>\n";
        }
        return "<section>\n" + head + "<h2>Timeline</h2>\n" + timeline(report) + "<h2>Pods that served</h2>\n"
                + Html.table(report.workloadRows()) + "<h2>What a drill does not test</h2>\n<ul>\n"
                + join(DrillReport.NOT_TESTED.stream(), line -> "<li>" + escape(line) + "</li>\n")
                + "</ul>\n</section>\n";
    }

    private static String timeline(DrillReport report) {
        long length = Math.max(
                1,
                report.timeline().stream()
                        .mapToLong(step -> report.offsetOf(step).toSeconds())
                        .max()
                        .orElse(0));
        return "<table>\n"
                + join(
                        report.timeline().stream(),
                        step ->
                                "<tr><td>+%s</td><td class=\"track\"><div class=\"bar\" style=\"width: %d%%\"></div></td><th>%s</th><td>%s</td></tr>\n"
                                        .formatted(
                                                Text.duration(report.offsetOf(step)),
                                                100 * report.offsetOf(step).toSeconds() / length,
                                                escape(step.step()),
                                                escape(step.message())))
                + "</table>\n";
    }
}
