package io.zonewarden.webhook.podsecurity;

import io.zonewarden.webhook.Verdict;
import io.zonewarden.webhook.podsecurity.standard.PodTemplate;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.Violation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One pod or template held to its namespace's three policies. A policy that two modes share is checked once. */
final class PodEvaluation {
    private final PodSecurity security;
    private final PodSecurityMetrics metrics;
    private final String namespace;
    private final NamespacePolicy policy;
    private final PodTemplate pod;
    private final Map<Policy, List<Violation>> found = new HashMap<>(4);

    PodEvaluation(
            PodSecurity security,
            PodSecurityMetrics metrics,
            String namespace,
            NamespacePolicy policy,
            PodTemplate pod) {
        this.security = security;
        this.metrics = metrics;
        this.namespace = namespace;
        this.policy = policy;
        this.pod = pod;
    }

    List<Violation> violations(Policy of) {
        return found.computeIfAbsent(of, key -> security.violations(namespace, pod, key));
    }

    /** Denies if there are violations of the enforced policy. */
    Verdict enforce(List<Violation> violations) {
        Policy enforced = policy.enforce();
        boolean passes = violations.isEmpty();
        metrics.evaluated(
                enforced.level(),
                passes ? PodSecurityMetrics.Outcome.ALLOWED : PodSecurityMetrics.Outcome.DENIED,
                violations);
        Verdict verdict = passes ? Verdict.allow() : Messages.denial(enforced, violations);
        return verdict.audit("enforce-policy", enforced.toString());
    }

    Verdict audit(Verdict verdict) {
        Verdict noted = policy.badLabels().isEmpty()
                ? verdict
                : verdict.audit("error", "Failed to parse policy: " + Messages.describe(policy.badLabels()));
        List<Violation> violations = violations(policy.audit());
        if (violations.isEmpty()) {
            return noted;
        }
        metrics.evaluated(policy.audit().level(), PodSecurityMetrics.Outcome.AUDITED, violations);
        return noted.audit("audit-violations", Messages.wouldViolate(policy.audit(), violations));
    }

    /** @param toFix the violations of the warn policy that no default will mend */
    Verdict warn(Verdict verdict, List<Violation> toFix) {
        List<Violation> violations = violations(policy.warn());
        if (violations.isEmpty() || !verdict.allowed()) {
            return verdict;
        }
        metrics.evaluated(policy.warn().level(), PodSecurityMetrics.Outcome.WARNED, violations);
        Verdict warned = verdict.warn(Messages.wouldViolate(policy.warn(), violations));
        return toFix.isEmpty() ? warned : warned.warn(Messages.advice(policy.warn(), toFix));
    }
}
