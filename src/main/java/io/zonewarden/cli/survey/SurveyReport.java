package io.zonewarden.cli.survey;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.Table;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.survey.Risk;
import io.zonewarden.resilience.survey.Survey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** What the survey prints, worst Cluster first. */
record SurveyReport(List<Survey> surveys, Optional<String> managers) {
    private static final int MAX_NOTES = 8;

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

    /** "yes" only where that does not hang on deletions in the lost domain. */
    static String replaced(Survey survey) {
        return switch (survey.replacement()) {
            case POLICY -> "yes";
            case HEALTH_CHECK -> "maybe";
            case NOTHING -> "no";
        };
    }

    static List<Risk> ofMachines(Survey survey) {
        return survey.risks().stream().filter(risk -> risk.workload().isEmpty()).toList();
    }

    /** Whole sentences about one Cluster, beside its risks. */
    static List<String> notes(Survey survey) {
        List<String> notes = new ArrayList<>();
        if (!survey.out().isEmpty()) {
            notes.add("Out now: " + Text.list(survey.out()) + ".");
        }
        survey.risks().stream()
                .filter(risk -> risk.kind() == Risk.Kind.WORKLOADS_UNREAD)
                .forEach(risk -> notes.add(risk.remedy()));
        survey.lastDrill()
                .ifPresent(drill -> notes.add("Last drill: " + drill.drillVerdict() + ", of " + drill.domain() + " at "
                        + drill.since() + "."));
        notes.addAll(survey.joined());
        return notes;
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
        boolean brief = surveys.size() > 1;
        boolean oneNamespace = surveys.stream()
                        .map(survey -> survey.cluster().namespace())
                        .distinct()
                        .count()
                == 1;
        Function<Survey, String> name = survey ->
                oneNamespace ? survey.cluster().name() : survey.cluster().toString();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("CLUSTER", "SURVIVES", "RECOVERS", "WORST", "WOULD LOSE", "REMEDY"));
        surveys.forEach(survey -> rows.addAll(rows(name.apply(survey), survey, brief)));
        List<String> lines = new ArrayList<>(Table.lines(rows));
        lines.addAll(new WorkloadFindings(surveys, name).lines());
        List<String> notes = surveys.stream()
                .flatMap(survey -> notes(survey).stream().map(note -> (brief ? name.apply(survey) + ": " : "") + note))
                .sorted(Comparator.comparing(note -> !note.contains("Out now: ")))
                .toList();
        notes.stream().limit(brief ? MAX_NOTES : Long.MAX_VALUE).forEach(lines::add);
        managers.ifPresent(lines::add);
        boolean hidden = brief
                && (notes.size() > MAX_NOTES
                        || surveys.stream()
                                .anyMatch(survey -> ofMachines(survey).size() > 1));
        lines.add(total() + (hidden ? " \"survey CLUSTER\" lists all that is behind (+N)." : ""));
        return lines;
    }

    private static List<List<String>> rows(String name, Survey survey, boolean brief) {
        List<Risk> risks = ofMachines(survey);
        long workloads = survey.risks().stream()
                .filter(risk -> risk.kind().verdict() == Survey.Verdict.NO)
                .flatMap(risk -> risk.workload().stream())
                .map(Risk.Effect::name)
                .distinct()
                .count();
        List<List<String>> rows = new ArrayList<>();
        if (workloads > 0 && (!brief || survey.worst().flatMap(Risk::workload).isPresent())) {
            rows.add(row(name, survey, survey.worstDomain(), Text.count(workloads, "workload"), "see below"));
        }
        String more = brief && risks.size() > 1 ? " (+" + (risks.size() - 1) + ")" : "";
        risks.forEach(risk -> rows.add(row(
                name,
                survey,
                risk.domain(),
                risk.loss() + more,
                risk.kind() == Risk.Kind.WORKLOADS_UNREAD ? "see below" : risk.remedy())));
        if (rows.isEmpty()) {
            rows.add(row(name, survey, survey.worstDomain(), loss(survey), unjudged(survey)));
        }
        return brief ? rows.subList(0, 1) : rows;
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object().put("total", surveys.size()).put("atRisk", atRisk());
        managers.ifPresent(sentence -> json.put("managers", sentence));
        ArrayNode clusters = json.putArray("clusters");
        surveys.forEach(survey -> clusters.add(toJson(survey)));
        return json;
    }

    private static List<String> row(String name, Survey survey, String domain, String loss, String remedy) {
        return List.of(
                name,
                verdict(survey),
                replaced(survey),
                domain.isEmpty() ? "-" : domain,
                loss.isEmpty() ? "-" : loss,
                remedy);
    }

    private static ObjectNode toJson(Survey survey) {
        ObjectNode json = Json.object()
                .put("namespace", survey.cluster().namespace())
                .put("name", survey.cluster().name())
                .put("atRisk", survey.atRisk())
                .put("survives", verdict(survey))
                .put("recovers", replaced(survey))
                .put("worstDomain", survey.worstDomain());
        survey.out().forEach(json.putArray("out")::add);
        survey.joined().forEach(json.putArray("joined")::add);
        survey.lastDrill()
                .ifPresent(drill -> json.putObject("lastDrill")
                        .put("domain", drill.domain())
                        .put("began", drill.since().toString())
                        .put("verdict", drill.drillVerdict()));
        survey.delays()
                .forEach(delay -> put(
                        delay.workload(),
                        json.withArrayProperty("delays")
                                .addObject()
                                .put("domain", delay.domain())
                                .put("cause", delay.cause())));
        ArrayNode risks = json.putArray("risks");
        for (Risk risk : survey.risks()) {
            ObjectNode entry = risks.addObject()
                    .put("kind", risk.kind().id())
                    .put("domain", risk.domain())
                    .put("loss", risk.loss())
                    .put("remedy", risk.remedy());
            risk.workload().ifPresent(effect -> put(effect, entry));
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

    private static void put(Risk.Effect effect, ObjectNode json) {
        json.put("workload", effect.name())
                .put("down", effect.down())
                .put("recovers", effect.recovers())
                .put("lasts", effect.lasts());
    }
}
