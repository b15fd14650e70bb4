package io.zonewarden.cli.survey;

import static io.zonewarden.cli.common.Html.escape;
import static io.zonewarden.cli.common.Html.join;

import io.zonewarden.cli.common.Html;
import io.zonewarden.resilience.survey.Risk;
import io.zonewarden.resilience.survey.Survey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The survey as one page, with a map of Clusters by domains. */
record SurveyPage(SurveyReport report, Instant taken) {
    /** Beyond so many domains, their names stand upright so that the map stays narrow. */
    private static final int WIDE_COLUMNS = 6;

    private static final String STYLE = """
            .map th, .map td { white-space: nowrap; }
            thead th { position: sticky; top: 0; z-index: 1; background: Canvas; vertical-align: bottom; }
            tbody th { position: sticky; left: 0; background: Canvas; font-weight: 500; }
            .upright { writing-mode: vertical-rl; rotate: 180deg; }
            .cell { text-align: center; padding: 3px 6px; border: 2px solid Canvas; }
            .safe { background: #2a9d5c30; }
            .fatal { background: #c62f2f; color: white; font-weight: 700; }
            .unplaced { background: #f2b134; color: black; }
            .cordoned { text-decoration: underline double; }
            """;

    private static final String BODY = """
            <h1>%s</h1>
            <p>A cell shows control plane Machines + workers.
            <span class="cell fatal">losing this domain is a risk</span>
            <span class="cell safe">no risk found</span>
            <span class="cell unplaced">in no known domain</span>
            <span class="cell cordoned">cordoned</span></p>
            <table class="map">
            <thead><tr><th>Cluster</th><th>Survives</th><th>Recovers</th>%s<th>Would lose</th><th>Remedy</th></tr></thead>
            <tbody>
            %s</tbody>
            </table>
            %s<p class="note">Surveyed by Zonewarden at %s.</p>
            """;

    String html() {
        List<String> domains = report.surveys().stream()
                .flatMap(survey -> survey.domains().stream())
                .map(Survey.Domain::name)
                .distinct()
                .sorted()
                .toList();
        String heading = domains.size() > WIDE_COLUMNS
                ? "<th class=\"cell\"><span class=\"upright\">%s</span></th>"
                : "<th class=\"cell\">%s</th>";
        return Html.page(
                "Zonewarden survey",
                STYLE,
                BODY.formatted(
                        escape(report.total()),
                        join(domains.stream(), domain -> heading.formatted(escape(label(domain)))),
                        join(report.surveys().stream(), survey -> row(survey, domains)),
                        workloads(),
                        taken.truncatedTo(ChronoUnit.SECONDS)));
    }

    private String workloads() {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("Cluster", "Workload", "Without", "It is", "Because", "Remedy")));
        for (Survey survey : report.surveys()) {
            String cluster = survey.cluster().toString();
            for (Risk risk : survey.risks()) {
                risk.workload()
                        .ifPresent(effect -> rows.add(List.of(
                                cluster,
                                effect.name(),
                                risk.domain(),
                                WorkloadFindings.outcome(effect, risk.kind() == Risk.Kind.BLOCKING_BUDGET),
                                risk.loss(),
                                risk.remedy())));
            }
            survey.delays()
                    .forEach(delay -> rows.add(List.of(
                            cluster,
                            delay.workload().name(),
                            delay.domain(),
                            WorkloadFindings.outcome(delay.workload(), false),
                            delay.cause(),
                            "")));
        }
        return report.managers()
                .map(managers -> "<h2>Workloads</h2>\n<p>" + escape(managers) + "</p>\n"
                        + (rows.size() > 1
                                ? Html.table(rows)
                                : "<p>No risk was found in the workloads that were read.</p>\n"))
                .orElse("");
    }

    private static String row(Survey survey, List<String> domains) {
        String verdict = SurveyReport.verdict(survey);
        return "<tr><th>" + escape(survey.cluster().toString()) + "</th><td class=\"" + verdict + "\">" + verdict
                + "</td><td>" + SurveyReport.replaced(survey) + "</td>"
                + join(domains.stream(), domain -> cell(survey, domain))
                + "<td>"
                + (!SurveyReport.ofMachines(survey).isEmpty()
                        ? risks(survey, Risk::loss)
                        : escape(SurveyReport.loss(survey)))
                + "</td><td>" + risks(survey, Risk::remedy)
                + "<div class=\"note\">" + escape(SurveyReport.unjudged(survey)) + "</div>"
                + join(SurveyReport.notes(survey).stream(), note -> "<div class=\"note\">" + escape(note) + "</div>")
                + "</td></tr>\n";
    }

    private static String cell(Survey survey, String name) {
        boolean fatal = survey.risks().stream()
                .anyMatch(risk -> risk.domain().equals(name) && risk.kind().verdict() == Survey.Verdict.NO);
        String style = name.isEmpty() ? "unplaced" : fatal ? "fatal" : "safe";
        return survey.domains().stream()
                .filter(domain -> domain.name().equals(name))
                .findFirst()
                .map(domain -> "<td class=\"cell " + (domain.controlPlane() + domain.workers() == 0 ? "note" : style)
                        + (domain.cordoned() ? " cordoned" : "") + "\" title=\"" + escape(label(name)) + "\">"
                        + domain.controlPlane() + "+" + domain.workers() + "</td>")
                .orElse("<td></td>");
    }

    private static String risks(Survey survey, Function<Risk, String> text) {
        return join(SurveyReport.ofMachines(survey).stream(), risk -> "<div>" + escape(text.apply(risk)) + "</div>");
    }

    private static String label(String domain) {
        return domain.isEmpty() ? "(unknown)" : domain;
    }
}
