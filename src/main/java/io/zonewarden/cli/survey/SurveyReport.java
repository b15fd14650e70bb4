package io.zonewarden.cli.survey;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.Table;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.survey.Risk;
import io.zonewarden.resilience.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What the survey prints, worst Cluster first. */
record SurveyReport(List<Survey> surveys) {
    static String verdict(Survey survey) {
        return survey.verdict().name().toLowerCase(Locale.ROOT);
    }

    /** What a Cluster that is not at risk would lose at most. */
    static String loss(Survey survey) {
        return survey.largestLoss().map(Survey.Share::describe).orElse("");
    }

    static String unjudged(Survey survey) {
        return survey.unjudged().isEmpty() ? "" : "not judged: " + String.join(", ", survey.unjudged());
    }

    long atRisk() {
        return surveys.stream().filter(Survey::atRisk).count();
    }

    String total() {
        long skipped = surveys.stream()
                .filter(survey -> survey.verdict() == Survey.Verdict.SKIPPED)
                .count();
        return atRisk() + " of " + Text.count(surveys.size(), "Cluster") + " at risk from the loss of one domain"
                + (skipped == 0 ? "." : "; " + skipped + " skipped.");
    }

    /** A Cluster shows its worst risk, unless it is the only Cluster. */
    List<String> lines() {
        if (surveys.isEmpty()) {
            return List.of();
        }
        boolean brief = surveys.size() > 1;
        boolean oneNamespace = surveys.stream()
                        .map(survey -> survey.cluster().namespace())
                        .distinct()
                        .count()
                == 1;
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("CLUSTER", "SURVIVES", "WORST", "WOULD LOSE", "REMEDY"));
        for (Survey survey : surveys) {
            String name =
                    oneNamespace ? survey.cluster().name() : survey.cluster().toString();
            if (!survey.atRisk()) {
                rows.add(row(name, survey, survey.worstDomain(), loss(survey), unjudged(survey)));
            }
            String more =
                    brief && survey.risks().size() > 1 ? " (+" + (survey.risks().size() - 1) + ")" : "";
            survey.risks().stream()
                    .limit(brief ? 1 : Long.MAX_VALUE)
                    .forEach(risk -> rows.add(row(name, survey, risk.domain(), risk.loss() + more, risk.remedy())));
        }
        List<String> lines = new ArrayList<>(Table.lines(rows));
        boolean hidden =
                brief && surveys.stream().anyMatch(survey -> survey.risks().size() > 1);
        lines.add(total() + (hidden ? " \"survey CLUSTER\" lists the risks behind (+N)." : ""));
        return lines;
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("total", surveys.size()).put("atRisk", atRisk());
        ArrayNode clusters = json.putArray("clusters");
        surveys.forEach(survey -> clusters.add(toJson(survey)));
        return json;
    }

    private static List<String> row(String name, Survey survey, String domain, String loss, String remedy) {
        return List.of(name, verdict(survey), domain.isEmpty() ? "-" : domain, loss.isEmpty() ? "-" : loss, remedy);
    }

    private static ObjectNode toJson(Survey survey) {
        ObjectNode json = Json.object()
                .put("namespace", survey.cluster().namespace())
                .put("name", survey.cluster().name())
                .put("atRisk", survey.atRisk())
                .put("survives", verdict(survey))
                .put("worstDomain", survey.worstDomain());
        ArrayNode risks = json.putArray("risks");
        for (Risk risk : survey.risks()) {
            risks.addObject()
                    .put("kind", risk.kind().id())
                    .put("domain", risk.domain())
                    .put("loss", risk.loss())
                    .put("remedy", risk.remedy());
        }
        survey.largestLoss()
                .ifPresent(share -> json.putObject("largestLoss")
                        .put("domain", share.domain())
                        .put("pool", share.pool())
                        .put("machines", share.machines())
                        .put("of", share.of()));
        ArrayNode domains = json.putArray("domains");
        for (Survey.Domain domain : survey.domains()) {
            domains.addObject()
                    .put("name", domain.name())
                    .put("controlPlane", domain.controlPlane())
                    .put("workers", domain.workers())
                    .put("cordoned", domain.cordoned());
        }
        survey.unjudged().forEach(json.putArray("notJudged")::add);
        return json;
    }
}
