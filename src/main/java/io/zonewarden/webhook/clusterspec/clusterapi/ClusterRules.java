package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.FieldTypes;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.network.EndpointRules;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.List;
import java.util.Optional;

/** Everything that can be told from one Cluster. These fields are the same in v1beta1 and v1beta2. */
public final class ClusterRules {
    private static final FieldPath ENDPOINT = FieldPath.of("spec", "controlPlaneEndpoint");
    private static final FieldPath TOPOLOGY = FieldPath.of("spec", "topology");
    private static final FieldTypes TYPES = new FieldTypes("""
            spec:
              infrastructureRef: {kind: text, name: text}
              controlPlaneRef: {kind: text, name: text}
              topology:
                controlPlane: {}
                workers: {machineDeployments: [{name: text}], machinePools: [{name: text}]}
            """);

    private ClusterRules() {}

    /** @param kubeadm empty if the control plane is of another kind */
    public static List<Finding> check(JsonNode cluster, PublishedDomains domains, Optional<KubeadmSettings> kubeadm) {
        Findings findings = new Findings(cluster);
        TYPES.check(findings, FieldPath.ROOT);
        NameRules.checkLength(findings);
        NameRules.checkWorkers(findings, TOPOLOGY.child("workers"), "name");
        VersionRules.checkSyntax(findings, TOPOLOGY.child("version"));
        KnownKeys.check(
                findings,
                FieldPath.of("spec"),
                List.of("clusterNetwork", "controlPlaneEndpoint", "controlPlaneRef", "topology"));
        Ranges ranges = ClusterNetwork.check(findings, kubeadm);
        KnownKeys.check(findings, ENDPOINT, List.of("host", "port"));
        EndpointRules.check(findings, ENDPOINT, ranges);
        DomainRules.checkTopology(findings, domains);
        ControlPlaneRules.check(findings, domains.domains());
        return findings.list();
    }

    /** A ClusterClass, in which the worker classes need names of their own. */
    public static List<Finding> checkClass(JsonNode clusterClass) {
        Findings findings = new Findings(clusterClass);
        NameRules.checkWorkers(findings, FieldPath.of("spec", "workers"), "class");
        findings.matching("spec.workers.machineDeployments.*.failureDomain")
                .forEach(path -> DomainRules.check(findings, path, "", PublishedDomains.UNKNOWN));
        return findings.list();
    }

    /** The ranges that parse. */
    public static Ranges rangesOf(JsonNode cluster) {
        Findings ignored = new Findings(cluster);
        return new Ranges(ClusterNetwork.blocks(ignored, "pods"), ClusterNetwork.blocks(ignored, "services"));
    }
}
