package io.zonewarden.webhook.clusterspec.findings;

import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules that are turned down to a warning, and those that are off. Off wins. */
public record RuleSettings(Set<Rule> warn, Set<Rule> off) {
    public static RuleSettings from(Environment environment) {
        return new RuleSettings(
                rules(environment, "ZONEWARDEN_RULES_WARN"), rules(environment, "ZONEWARDEN_RULES_OFF"));
    }

    public RuleSettings and(Collection<Rule> moreWarn, Collection<Rule> moreOff) {
        return new RuleSettings(union(warn, moreWarn), union(off, moreOff));
    }

    public List<Finding> apply(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> !off.contains(finding.rule()))
                .map(finding -> warn.contains(finding.rule()) ? finding.asWarning() : finding)
                .toList();
    }

    private static Set<Rule> union(Collection<Rule> some, Collection<Rule> more) {
        return Stream.concat(some.stream(), more.stream()).collect(Collectors.toUnmodifiableSet());
    }

    private static Set<Rule> rules(Environment environment, String variable) {
        return environment.list(variable).stream()
                .map(id ->
                        Rule.byId(id).orElseThrow(() -> new ConfigurationException(variable, id, Rule.remedyFor(id))))
                .collect(Collectors.toUnmodifiableSet());
    }
}
