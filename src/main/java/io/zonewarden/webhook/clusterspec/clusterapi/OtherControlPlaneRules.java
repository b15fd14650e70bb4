package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.FieldTypes;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import java.util.List;
import java.util.Set;

/** The control planes that run etcd on their Machines, as KubeadmControlPlane does, and whose own webhooks say less. */
public final class OtherControlPlaneRules {
    public static final Set<String> KINDS = Set.of(
            "RKE2ControlPlane",
            "KThreesControlPlane",
            "TalosControlPlane",
            "K0sControlPlane",
            "MicroK8sControlPlane",
            "CK8sControlPlane");

    private static final FieldPath REPLICAS = FieldPath.of("spec", "replicas");
    private static final FieldTypes TYPES = new FieldTypes("spec: {replicas: integer}");

    private OtherControlPlaneRules() {}

    public static List<Finding> check(JsonNode controlPlane) {
        Findings findings = new Findings(controlPlane);
        TYPES.check(findings, FieldPath.ROOT);
        VersionRules.checkSyntax(findings, FieldPath.of("spec", "version"));
        JsonNode replicas = findings.at(REPLICAS);
        if (replicas.isInt() && replicas.intValue() <= 0) {
            ControlPlaneRules.reportNoReplicas(findings, REPLICAS);
        } else if (replicas.isInt()) {
            ControlPlaneRules.checkOdd(findings, REPLICAS);
        }
        return findings.list();
    }
}
