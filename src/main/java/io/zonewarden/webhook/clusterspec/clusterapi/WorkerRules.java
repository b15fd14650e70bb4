package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.FieldTypes;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.List;
import java.util.Set;

/** MachineDeployments, MachineSets and MachinePools in files. In a cluster, Cluster API's own webhooks do most of this. */
public final class WorkerRules {
    public static final Set<String> KINDS = Set.of("MachineDeployment", "MachineSet", "MachinePool");

    private static final FieldPath CLUSTER_NAME = FieldPath.of("spec", "clusterName");
    private static final FieldPath MACHINE = FieldPath.of("spec", "template", "spec");
    private static final FieldTypes TYPES = new FieldTypes("""
            spec:
              clusterName: text
              replicas: integer
              selector: {matchLabels: {'*': text}, matchExpressions: [{key: text, operator: text, values: [text]}]}
              template:
                metadata: {labels: {'*': text}}
                spec: {clusterName: text, infrastructureRef: {kind: text, name: text}}
            """);

    private WorkerRules() {}

    /** @param partial whether the object is a patch, in which an absent field means nothing */
    public static List<Finding> check(JsonNode workers, PublishedDomains domains, boolean partial) {
        Findings findings = new Findings(workers);
        TYPES.check(findings, FieldPath.ROOT);
        VersionRules.checkSyntax(findings, MACHINE.child("version"));
        checkClusterName(findings);
        if (!partial) {
            SelectorRules.checkTemplateLabels(findings);
        }
        if (Json.text(workers, "kind").equals("MachineDeployment")) {
            findings.addAll(SelectorRules.checkDeploymentName(workers));
        }
        findings.addAll(DomainRules.checkWorkers(workers, isRetired(workers) ? PublishedDomains.UNKNOWN : domains));
        return findings.list();
    }

    public static List<Finding> checkSkew(JsonNode workers, String controlPlaneVersion) {
        Findings findings = new Findings(workers);
        if (!isRetired(workers)) {
            VersionRules.checkSkew(findings, MACHINE.child("version"), controlPlaneVersion);
        }
        return findings.list();
    }

    /** A dump holds the empty MachineSets of past rollouts, with the versions and domains of their time. */
    private static boolean isRetired(JsonNode workers) {
        return Json.text(workers, "kind").equals("MachineSet")
                && workers.at("/spec/replicas").asInt(1) == 0;
    }

    private static void checkClusterName(Findings findings) {
        FieldPath path = MACHINE.child("clusterName");
        String outer = Json.text(findings.at(CLUSTER_NAME));
        String inner = Json.text(findings.at(path));
        if (!outer.isEmpty() && !inner.isEmpty() && !outer.equals(inner) && !findings.reportPlaceholder(CLUSTER_NAME)) {
            findings.add(
                    Rule.CLUSTER_NAME_MISMATCH,
                    path,
                    Findings.quote(inner) + " differs from " + CLUSTER_NAME + ", which is " + Findings.quote(outer)
                            + "; name one Cluster in both");
        }
    }
}
