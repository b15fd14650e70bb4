package io.zonewarden.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.FailureDomain;
import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.clusterspec.network.EndpointRules;
import io.zonewarden.clusterspec.network.Ranges;
import io.zonewarden.manifest.FieldPath;
import java.util.List;

/** Everything that can be told from one Cluster. These fields are the same in v1beta1 and v1beta2. */
public final class ClusterRules {
    private static final FieldPath ENDPOINT = FieldPath.of("spec", "controlPlaneEndpoint");

    private ClusterRules() {}

    /** @param domains those that the Cluster publishes */
    public static List<Finding> check(JsonNode cluster, List<FailureDomain> domains) {
        Findings findings = new Findings(cluster);
        Shapes.requireKeys(
                findings,
                FieldPath.of("spec"),
                List.of("clusterNetwork", "controlPlaneEndpoint", "controlPlaneRef", "topology"));
        Ranges ranges = ClusterNetwork.check(findings);
        Shapes.requireKeys(findings, ENDPOINT, List.of("host", "port"));
        EndpointRules.checkHost(findings, ENDPOINT.child("host"), ranges);
        EndpointRules.checkPort(findings, ENDPOINT.child("port"));
        DomainRules.checkTopology(findings, domains);
        ControlPlaneRules.check(findings, domains);
        return findings.list();
    }

    /** None for a status that cannot be read, which only a file can hold. */
    public static List<FailureDomain> publishedBy(JsonNode cluster) {
        try {
            return FailureDomain.listOf(cluster.path("status").path("failureDomains"));
        } catch (IllegalArgumentException malformed) {
            return List.of();
        }
    }
}
