package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.FieldTypes;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.List;

/** What a KubeadmControlPlane's own webhook would refuse once the file is applied. */
public final class KubeadmControlPlaneRules {
    private static final FieldPath REPLICAS = FieldPath.of("spec", "replicas");
    private static final FieldTypes TYPES = new FieldTypes("""
            spec:
              replicas: integer
              kubeadmConfigSpec: {clusterConfiguration: {controllerManager: {}, etcd: {external: {}}}}
            """);

    private KubeadmControlPlaneRules() {}

    /** @param partial whether the object is a patch, in which an absent field means nothing */
    public static List<Finding> check(JsonNode controlPlane, boolean partial) {
        Findings findings = new Findings(controlPlane);
        TYPES.check(findings, FieldPath.ROOT);
        VersionRules.checkSyntax(findings, FieldPath.of("spec", "version"));
        JsonNode replicas = findings.at(REPLICAS);
        JsonNode etcd = controlPlane.at("/spec/kubeadmConfigSpec/clusterConfiguration/etcd");
        boolean stacked = !partial && !etcd.isTextual() && !etcd.hasNonNull("external");
        if (replicas.isInt() && replicas.intValue() <= 0) {
            ControlPlaneRules.reportNoReplicas(findings, REPLICAS);
        } else if (replicas.isInt() && replicas.intValue() % 2 == 0 && stacked) {
            findings.add(
                    Rule.CONTROL_PLANE_REPLICAS,
                    REPLICAS,
                    "Cluster API refuses " + replicas + " replicas, an even number, while etcd runs on them; use "
                            + (replicas.intValue() + 1) + ", or an external etcd");
        }
        return findings.list();
    }
}
