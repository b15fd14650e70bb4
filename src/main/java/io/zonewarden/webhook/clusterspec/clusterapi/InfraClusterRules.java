package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Block;
import io.zonewarden.webhook.clusterspec.network.EndpointRules;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A provider's cluster object. Cluster API copies its endpoint to the Cluster only once it is too late to refuse. */
public final class InfraClusterRules {
    private static final FieldPath ENDPOINT = FieldPath.of("spec", "controlPlaneEndpoint");

    /** Where each provider keeps the network of its nodes. */
    private static final Map<String, List<String>> NODE_NETWORKS = Map.of(
            "AWSCluster", List.of("spec.network.vpc.cidrBlock"),
            "AzureCluster", List.of("spec.networkSpec.vnet.cidrBlocks.*"),
            "GCPCluster", List.of("spec.network.subnets.*.cidrBlock"),
            "HetznerCluster", List.of("spec.hcloudNetwork.subnetCidrBlock"),
            "OCICluster", List.of("spec.networkSpec.vcn.cidr", "spec.networkSpec.vcn.cidrs.*"),
            "OpenStackCluster", List.of("spec.managedSubnets.*.cidr", "spec.nodeCidr"));

    /** Their own network plugins give pods addresses from the nodes' network. */
    private static final Set<String> MAY_SHARE_WITH_PODS = Set.of("AWSCluster", "AzureCluster", "OCICluster");

    private InfraClusterRules() {}

    /** @param ranges those of its Cluster; none if that is not known */
    public static List<Finding> check(JsonNode infraCluster, Ranges ranges) {
        Findings findings = new Findings(infraCluster);
        EndpointRules.check(findings, ENDPOINT, ranges);
        String kind = Json.text(infraCluster, "kind");
        for (String pattern : NODE_NETWORKS.getOrDefault(kind, List.of())) {
            for (FieldPath path : findings.matching(pattern)) {
                if (!findings.reportPlaceholder(path)) {
                    Block.parse(path, Json.text(findings.at(path)))
                            .ifPresent(nodes ->
                                    ranges.requireOutside(findings, nodes, MAY_SHARE_WITH_PODS.contains(kind)));
                }
            }
        }
        if (kind.equals("ProxmoxCluster")) {
            for (String pools : List.of(
                    "spec.ipv4Config",
                    "spec.ipv6Config",
                    "spec.zoneConfig.*.ipv4Config",
                    "spec.zoneConfig.*.ipv6Config")) {
                findings.matching(pools + ".addresses.*").forEach(path -> checkAddresses(findings, path, ranges));
            }
        }
        return findings.list();
    }

    /** An address, a range such as 10.0.0.20-10.0.0.40, or a block. */
    private static void checkAddresses(Findings findings, FieldPath path, Ranges ranges) {
        String text = Json.text(findings.at(path));
        Optional<Block> block = Block.parse(path, text);
        if (block.isPresent()) {
            ranges.requireOutside(findings, block.get(), false);
            return;
        }
        int before = findings.list().size();
        for (String end : text.split("-", 2)) {
            if (findings.list().size() == before) {
                ranges.requireOutside(findings, Rule.NODE_NETWORK_IN_RANGE, path, end.strip());
            }
        }
    }
}
