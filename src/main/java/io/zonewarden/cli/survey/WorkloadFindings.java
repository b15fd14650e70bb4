package io.zonewarden.cli.survey;

import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.survey.Risk;
import io.zonewarden.resilience.survey.Survey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The workloads' risks as text, worst first. One that holds for several domains is told once. */
record WorkloadFindings(List<Survey> surveys, Function<Survey, String> name) {
    /** Each takes two lines. */
    private static final int MAX_SHOWN = 12;

    private record Finding(String cluster, Risk risk, List<String> domains) {
        Risk.Effect effect() {
            return risk.workload().orElseThrow();
        }
    }

    List<String> lines() {
        Map<List<Object>, Finding> findings = new LinkedHashMap<>();
        for (Survey survey : surveys) {
            for (Risk risk : survey.risks()) {
                risk.workload()
                        .ifPresent(effect -> findings.computeIfAbsent(
                                        List.of(survey.cluster(), effect.name(), risk.kind()),
                                        first -> new Finding(name.apply(survey), risk, new ArrayList<>()))
                                .domains()
                                .add(risk.domain()));
            }
        }
        List<String> lines = new ArrayList<>();
        findings.values().stream()
                .sorted(Comparator.comparing(Finding::risk, Risk.WORST_FIRST))
                .limit(MAX_SHOWN)
                .forEach(finding -> lines.addAll(linesOf(finding)));
        if (findings.size() > MAX_SHOWN) {
            lines.add("And " + (findings.size() - MAX_SHOWN) + " more. -o json and -o html have all.");
        }
        long delayed = surveys.stream()
                .mapToLong(survey -> survey.delays().stream()
                        .filter(delay -> !delay.workload().recovers())
                        .map(delay -> delay.workload().name())
                        .distinct()
                        .count())
                .sum();
        if (delayed > 0) {
            lines.add(Text.count(delayed, "more workload")
                    + " would keep serving, and be short until a dead Node is fenced.");
        }
        if (!lines.isEmpty()) {
            lines.add(0, "");
            lines.add("");
        }
        return lines;
    }

    /** "down for about 2m, until its pods are moved". */
    static String outcome(Risk.Effect effect, boolean harmless) {
        return harmless ? effect.lasts() : (effect.down() ? "down " : "short ") + effect.lasts();
    }

    private static List<String> linesOf(Finding finding) {
        Risk risk = finding.risk();
        String outcome = outcome(finding.effect(), risk.kind() == Risk.Kind.BLOCKING_BUDGET);
        if (finding.domains().size() > 1) {
            outcome = outcome.replace("until " + risk.domain() + " returns", "until it returns");
        }
        return List.of(
                finding.cluster() + ": " + finding.effect().name() + ", without "
                        + String.join(" or ", finding.domains()) + ": " + outcome,
                "  " + risk.loss() + "; " + risk.remedy());
    }
}
