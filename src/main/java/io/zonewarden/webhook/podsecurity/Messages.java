package io.zonewarden.webhook.podsecurity;

import io.zonewarden.platform.text.Text;
import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.podsecurity.standard.Fix;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Violations as a caller reads them: Kubernetes' own sentence, and then the fields to change. */
final class Messages {
    private static final int MAX_FIXES = 20;

    /** The API server itself cuts a request's warnings at this length. */
    static final int MAX_SUMMARY = 4_096;

    private Messages() {}

    static Verdict denial(Policy policy, List<Violation> violations) {
        List<Verdict.Cause> causes = violations.stream()
                .flatMap(violation -> violation.fixes().stream()
                        .map(fix -> new Verdict.Cause(
                                "FieldValueForbidden",
                                fix.field(),
                                violation.check().id() + ": " + fix.advice())))
                .limit(MAX_FIXES)
                .toList();
        String message = "violates " + list(policy, violations) + ". To fix: " + fixes(violations);
        return new Verdict(new Verdict.Denied(403, "Forbidden", message, causes), List.of(), Map.of());
    }

    /** The built-in plugin's text to the letter, so that the API server shows it once when both of us warn. */
    static String wouldViolate(Policy policy, List<Violation> violations) {
        return "would violate " + list(policy, violations);
    }

    static String advice(Policy policy, List<Violation> violations) {
        return "to meet PodSecurity \"" + policy + "\": " + fixes(violations);
    }

    static String describe(List<Verdict.Cause> causes) {
        return causes.stream()
                .map(cause -> cause.field() + ": " + cause.message())
                .collect(Collectors.joining(", "));
    }

    private static String list(Policy policy, List<Violation> violations) {
        StringJoiner list = new StringJoiner(", ", "PodSecurity \"" + policy + "\": ", "");
        for (Violation violation : violations) {
            list.add(Text.truncate(violation.summary(), MAX_SUMMARY));
        }
        return list.toString();
    }

    /** Past the limit, every violation still keeps its first fix. */
    private static String fixes(List<Violation> violations) {
        int total = violations.stream()
                .mapToInt(violation -> violation.fixes().size())
                .sum();
        int each = total <= MAX_FIXES ? total : Math.max(1, MAX_FIXES / violations.size());
        List<String> shown = violations.stream()
                .flatMap(violation -> violation.fixes().stream().limit(each))
                .map(Fix::advice)
                .toList();
        return String.join("; ", shown) + (shown.size() < total ? "; and " + (total - shown.size()) + " more" : "");
    }
}
