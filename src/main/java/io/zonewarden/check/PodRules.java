package io.zonewarden.check;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.clusterspec.findings.Rule;
import io.zonewarden.config.Environment;
import io.zonewarden.json.Json;
import io.zonewarden.manifest.FieldPath;
import io.zonewarden.podsecurity.NamespacePolicy;
import io.zonewarden.podsecurity.PodSecurity;
import io.zonewarden.podsecurity.standard.Check;
import io.zonewarden.podsecurity.standard.Fix;
import io.zonewarden.podsecurity.standard.PodTemplate;
import io.zonewarden.podsecurity.standard.Policy;
import io.zonewarden.podsecurity.standard.Violation;
import io.zonewarden.text.Text;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Pod security as findings. */
final class PodRules {
    private static final String DEFAULT_LEVEL = "ZONEWARDEN_POD_SECURITY_DEFAULT_ENFORCE";
    private static final int MOST_FIXES_SHOWN = 5;
    private static final int LONGEST_SUMMARY = 1000;

    private final CheckOptions options;
    private final PodSecurity security;
    private final NamespacePolicy unlabelled;

    PodRules(CheckOptions options, Environment environment) {
        // The service enforces nothing by default, but a check that passes every pod would be of no use.
        Map<String, String> variables = new HashMap<>(environment.variables());
        variables.put(DEFAULT_LEVEL, environment.text(DEFAULT_LEVEL).orElse("baseline"));
        this.options = options;
        this.security = new PodSecurity(new Environment(variables));
        this.unlabelled = security.policyOf(Json.object());
    }

    /** Empty unless the Namespace's labels say something about pod security. */
    Optional<NamespacePolicy> policyOf(JsonNode namespace) {
        boolean labelled = namespace
                .at("/metadata/labels")
                .propertyStream()
                .anyMatch(label -> label.getKey().startsWith("pod-security.kubernetes.io/")
                        || label.getKey().equals("zonewarden.io/pod-defaults"));
        return labelled ? Optional.of(security.policyOf(namespace)) : Optional.empty();
    }

    static List<Finding> checkLabels(NamespacePolicy policy) {
        return policy.badLabels().stream()
                .map(cause -> new Finding(
                        Rule.INVALID_VALUE,
                        FieldPath.of("metadata", "labels", cause.field().replaceAll("^.*\\[|]$", "")),
                        cause.message(),
                        ""))
                .toList();
    }

    /** @param object a Pod or a workload */
    List<Finding> check(JsonNode object, String namespace, Optional<NamespacePolicy> labels) {
        NamespacePolicy asked = labels.orElse(unlabelled);
        Policy enforce = new Policy(
                options.level().orElse(asked.enforce().level()),
                options.version().orElse(asked.enforce().version()));
        boolean fill = options.withDefaults() && (options.level().isPresent() || asked.fillsDefaults());
        PodTemplate pod = PodSecurity.template(
                        fill ? security.withDefaults(namespace, object, enforce.version()) : object)
                .orElseThrow();
        List<Finding> findings = new ArrayList<>();
        Set<Check> failed = EnumSet.noneOf(Check.class);
        for (Violation violation : security.violations(namespace, pod, enforce)) {
            failed.add(violation.check());
            findings.add(finding(object, enforce, violation));
        }
        if (options.level().isEmpty() && asked.warn().level().stricterThan(enforce.level())) {
            Policy warn = new Policy(
                    asked.warn().level(), options.version().orElse(asked.warn().version()));
            security.violations(namespace, pod, warn).stream()
                    .filter(violation -> !failed.contains(violation.check()))
                    .forEach(violation ->
                            findings.add(finding(object, warn, violation).asWarning()));
        }
        return findings;
    }

    private static Finding finding(JsonNode object, Policy policy, Violation violation) {
        List<Fix> fixes = violation.fixes();
        String remedy = fixes.stream().limit(MOST_FIXES_SHOWN).map(Fix::advice).collect(Collectors.joining("; "));
        String more = fixes.size() > MOST_FIXES_SHOWN ? "; and " + (fixes.size() - MOST_FIXES_SHOWN) + " more" : "";
        return new Finding(
                Rule.POD_SECURITY,
                pathOf(object, fixes.get(0)),
                "violates PodSecurity \"" + policy + "\": " + Text.truncate(violation.summary(), LONGEST_SUMMARY) + "; "
                        + remedy + more,
                violation.check().id());
    }

    private static FieldPath pathOf(JsonNode object, Fix fix) {
        FieldPath path = FieldPath.ROOT;
        for (String step : fix.path()) {
            boolean index = path.in(object).isArray() && step.matches("\\d{1,9}");
            path = index ? path.item(Integer.parseInt(step)) : path.child(step);
        }
        return path;
    }
}
