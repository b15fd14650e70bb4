package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kubernetes versions, as Cluster API's webhooks and its MachineSet preflight checks read them. */
final class VersionRules {
    private static final Pattern FULL =
            Pattern.compile("v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)(-[-.\\p{Alnum}]+)?(\\+[-.\\p{Alnum}]+)?");

    /** Managed control planes, such as EKS, leave out the patch version. */
    private static final Pattern MINOR = Pattern.compile("v?1\\.(\\d{1,4})([.+-].*)?");

    private static final int MOST_MINORS_BEHIND = 3;

    private VersionRules() {}

    static void checkSyntax(Findings findings, FieldPath path) {
        JsonNode version = findings.at(path);
        if (Json.isSet(version)
                && !"".equals(version.textValue())
                && !FULL.matcher(Json.text(version)).matches()) {
            findings.add(
                    Rule.VERSION_INVALID,
                    path,
                    Findings.show(version) + " is not a full version; write all three numbers, such as v1.34.1");
        }
    }

    static void checkSkew(Findings findings, FieldPath path, String controlPlane) {
        String workers = Json.text(findings.at(path));
        Matcher ours = MINOR.matcher(workers);
        Matcher theirs = MINOR.matcher(controlPlane);
        if (!ours.matches() || !theirs.matches()) {
            return;
        }
        int newest = Integer.parseInt(theirs.group(1));
        int behind = newest - Integer.parseInt(ours.group(1));
        if (behind < 0 || behind > MOST_MINORS_BEHIND) {
            findings.add(
                    Rule.VERSION_SKEW,
                    path,
                    Findings.quote(workers) + " is " + (behind < 0 ? "newer than" : behind + " minor versions behind")
                            + " the control plane's " + Findings.quote(controlPlane)
                            + ", which Kubernetes does not support; use v1."
                            + Math.max(0, newest - MOST_MINORS_BEHIND) + " to v1." + newest
                            + (behind < 0 ? ", or upgrade the control plane first" : ""));
        }
    }
}
