package io.zonewarden.cli.check;

import io.zonewarden.platform.yaml.Variables;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import io.zonewarden.webhook.podsecurity.standard.Level;
import io.zonewarden.webhook.podsecurity.standard.StandardVersion;
import java.util.List;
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
        Optional<StandardVersion> version,
        boolean withDefaults,
        boolean noHosts,
        Variables variables,
        boolean render,
        List<String> kustomizeOptions) {}
