package io.zonewarden.check;

import io.zonewarden.clusterspec.findings.RuleSettings;
import io.zonewarden.manifest.Variables;
import io.zonewarden.podsecurity.standard.Level;
import io.zonewarden.podsecurity.standard.Version;
import java.util.Optional;

/**
 * @param level beats the labels of a Namespace in the input, as does {@code version}
 * @param withDefaults whether pods are judged after the defaults that admission would fill in
 * @param noHosts whether the hosts of Pharos files come from Terraform
 * @param variables values for the variables of clusterctl templates
 * @param render whether to run kustomize and helm, and check their output
 */
public record CheckOptions(
        RuleSettings rules,
        Optional<Level> level,
        Optional<Version> version,
        boolean withDefaults,
        boolean noHosts,
        Variables variables,
        boolean render) {
    public CheckOptions(
            RuleSettings rules,
            Optional<Level> level,
            Optional<Version> version,
            boolean withDefaults,
            boolean noHosts) {
        this(rules, level, version, withDefaults, noHosts, Variables.NONE, false);
    }
}
