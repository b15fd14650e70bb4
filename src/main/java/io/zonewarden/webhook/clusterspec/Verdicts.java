package io.zonewarden.webhook.clusterspec;

import io.zonewarden.webhook.Review;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Words findings as the API server words its own. */
final class Verdicts {
    /** Applies to errors and to warnings separately. It bounds the answer to a file with thousands of faults. */
    private static final int MOST_SHOWN = 200;

    private Verdicts() {}

    static Verdict of(Review review, List<Finding> findings) {
        List<Finding> errors = findings.stream().filter(Finding::isError).toList();
        List<Finding> warnings =
                findings.stream().filter(found -> !found.isError()).toList();
        if (findings.isEmpty()) {
            return Verdict.allow();
        }
        Verdict verdict = errors.isEmpty()
                ? Verdict.allow()
                : Verdict.invalid(
                        review.kind() + " \"" + review.name() + "\" is invalid: " + String.join("; ", lines(errors)),
                        errors.stream().limit(MOST_SHOWN).map(Verdicts::cause).toList());
        return verdict.warn(lines(warnings))
                .audit(
                        "rules",
                        findings.stream()
                                .map(found -> found.rule().id())
                                .distinct()
                                .collect(Collectors.joining(",")));
    }

    private static Verdict.Cause cause(Finding finding) {
        return new Verdict.Cause(
                finding.rule() == Rule.MISSING_FIELD ? "FieldValueRequired" : "FieldValueInvalid",
                finding.path().toString(),
                finding.message() + " [" + finding.rule().id() + "]");
    }

    private static List<String> lines(List<Finding> findings) {
        List<String> lines = new ArrayList<>();
        findings.stream()
                .limit(MOST_SHOWN)
                .forEach(found ->
                        lines.add(found.describe() + " [" + found.rule().id() + "]"));
        if (findings.size() > MOST_SHOWN) {
            lines.add("and " + (findings.size() - MOST_SHOWN) + " more, which zonewarden check lists");
        }
        return lines;
    }
}
