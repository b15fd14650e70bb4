package io.zonewarden.webhook.podsecurity;

import io.zonewarden.platform.config.ConfigurationException;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.webhook.podsecurity.standard.Policy;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The {@code ZONEWARDEN_POD_SECURITY_*} variables.
 *
 * @param unlabelled the policy where a namespace has no label
 * @param deniesWorkloads whether a workload whose pods would be refused is refused itself
 */
record PodSecuritySettings(
        NamespacePolicy unlabelled,
        Set<String> exemptNamespaces,
        Set<String> exemptUsers,
        Set<String> exemptRuntimeClasses,
        List<CheckExemption> exemptChecks,
        boolean deniesWorkloads) {

    static PodSecuritySettings from(Environment environment) {
        Policy enforce = policy(environment, "ZONEWARDEN_POD_SECURITY_DEFAULT_ENFORCE");
        return new PodSecuritySettings(
                new NamespacePolicy(
                        enforce,
                        policy(environment, "ZONEWARDEN_POD_SECURITY_DEFAULT_AUDIT"),
                        policy(environment, "ZONEWARDEN_POD_SECURITY_DEFAULT_WARN"),
                        false,
                        List.of()),
                namespaces(environment, "ZONEWARDEN_POD_SECURITY_EXEMPT_NAMESPACES"),
                Set.copyOf(environment.list("ZONEWARDEN_POD_SECURITY_EXEMPT_USERS")),
                Set.copyOf(environment.list("ZONEWARDEN_POD_SECURITY_EXEMPT_RUNTIME_CLASSES")),
                environment.list("ZONEWARDEN_POD_SECURITY_EXEMPT_CHECKS").stream()
                        .map(text -> CheckExemption.parse("ZONEWARDEN_POD_SECURITY_EXEMPT_CHECKS", text))
                        .toList(),
                environment.flag("ZONEWARDEN_POD_SECURITY_DENY_WORKLOADS", false));
    }

    private static Set<String> namespaces(Environment environment, String variable) {
        List<String> names = environment.list(variable);
        for (String name : names) {
            if (!NameSyntax.isDnsLabel(name)) {
                throw new ConfigurationException(variable, name, "list exact names of namespaces, separated by commas");
            }
        }
        return Set.copyOf(names);
    }

    private static Policy policy(Environment environment, String name) {
        return environment
                .parsed(
                        name,
                        "use privileged, baseline or restricted, with a version if you like: restricted:v1.34",
                        PodSecuritySettings::parsePolicy)
                .orElse(Policy.PRIVILEGED);
    }

    private static Optional<Policy> parsePolicy(String text) {
        String[] parts = text.split(":", 2);
        Optional<StandardVersion> version =
                parts.length == 1 ? Optional.of(StandardVersion.LATEST) : PodSecurity.version(parts[1]);
        return PodSecurity.level(parts[0]).flatMap(level -> version.map(parsed -> new Policy(level, parsed)));
    }
}
