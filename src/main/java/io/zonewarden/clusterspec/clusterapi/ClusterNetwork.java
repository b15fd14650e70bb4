package io.zonewarden.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.clusterspec.findings.Rule;
import io.zonewarden.clusterspec.network.Addresses;
import io.zonewarden.clusterspec.network.Block;
import io.zonewarden.clusterspec.network.RangeRules;
import io.zonewarden.clusterspec.network.Ranges;
import io.zonewarden.json.Json;
import io.zonewarden.manifest.FieldPath;
import java.util.List;

/** {@code spec.clusterNetwork}. Cluster API itself checks only that its ranges parse. */
final class ClusterNetwork {
    private static final FieldPath NETWORK = FieldPath.of("spec", "clusterNetwork");

    /** The CRD's own limit. It also bounds the comparison of every block with every other. */
    private static final int MOST_BLOCKS = 100;

    private ClusterNetwork() {}

    static Ranges check(Findings findings) {
        Shapes.requireKeys(findings, NETWORK, List.of("pods", "services", "serviceDomain", "apiServerPort"));
        Ranges ranges = new Ranges(blocks(findings, "pods"), blocks(findings, "services"));
        RangeRules.check(findings, ranges);
        checkServiceDomain(findings);
        return ranges;
    }

    /** @param use "pods" or "services" */
    static FieldPath blocksPath(String use) {
        return NETWORK.child(use, "cidrBlocks");
    }

    static List<Block> blocks(Findings findings, String use) {
        Shapes.requireKeys(findings, NETWORK.child(use), List.of("cidrBlocks"));
        FieldPath path = blocksPath(use);
        JsonNode list = findings.at(path);
        if (Json.isSet(list) && !list.isArray()) {
            findings.wrongValue(path, "a list of CIDRs");
        } else if (list.size() > MOST_BLOCKS) {
            findings.add(Rule.INVALID_VALUE, path, "too many ranges; keep at most " + MOST_BLOCKS);
        }
        return findings.items(path).stream()
                .limit(MOST_BLOCKS)
                .flatMap(item -> Block.read(findings, item).stream())
                .toList();
    }

    private static void checkServiceDomain(Findings findings) {
        FieldPath path = NETWORK.child("serviceDomain");
        JsonNode domain = findings.at(path);
        if (Json.isSet(domain) && !"".equals(domain.textValue()) && !Addresses.isDnsSubdomain(Json.text(domain))) {
            findings.add(
                    Rule.SERVICE_DOMAIN_INVALID,
                    path,
                    Findings.show(domain) + " is not a DNS name; use lower-case letters, digits and hyphens, with"
                            + " dots only between them, such as cluster.local");
        }
    }
}
