package io.zonewarden.webhook.clusterspec.pharos;

import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Addresses;
import io.zonewarden.webhook.clusterspec.network.Block;
import io.zonewarden.webhook.clusterspec.network.RangeRules;
import io.zonewarden.webhook.clusterspec.network.Ranges;
import java.util.List;
import java.util.Optional;

/** The {@code network} section. Values of the wrong type are the schema's to report. */
final class PharosNetwork {
    private static final FieldPath NETWORK = FieldPath.of("network");
    private static final String DEFAULT_PODS = "10.32.0.0/12";
    private static final String DEFAULT_SERVICES = "10.96.0.0/12";

    private PharosNetwork() {}

    static Ranges check(Findings findings) {
        Ranges ranges = new Ranges(
                range(findings, "pod_network_cidr", DEFAULT_PODS), range(findings, "service_cidr", DEFAULT_SERVICES));
        RangeRules.check(findings, ranges, true);
        read(findings, NETWORK.child("weave", "ipalloc_default_subnet"));
        findings.items(NETWORK.child("weave", "trusted_subnets")).forEach(subnet -> read(findings, subnet));
        for (FieldPath subnet : findings.items(NETWORK.child("firewalld", "trusted_subnets"))) {
            // firewalld also takes a single address.
            if (Addresses.ip(Json.text(findings.at(subnet))).isEmpty()) {
                read(findings, subnet);
            }
        }
        FieldPath manifests = NETWORK.child("custom", "manifest_path");
        if (Json.text(findings.at(NETWORK), "provider").equals("custom")
                && findings.at(manifests).asText("").isEmpty()) {
            findings.add(
                    Rule.CUSTOM_NETWORK_MANIFEST,
                    manifests,
                    "the custom provider installs nothing by itself; set this to the folder of the network's manifests");
        }
        return ranges;
    }

    private static List<Block> range(Findings findings, String key, String fallback) {
        FieldPath path = NETWORK.child(key);
        Optional<Block> block = Json.isSet(findings.at(path))
                ? read(findings, path)
                : Block.parse(path, fallback).map(Block::asDefault);
        return block.stream().toList();
    }

    private static Optional<Block> read(Findings findings, FieldPath path) {
        return findings.at(path).isTextual() ? Block.read(findings, path) : Optional.empty();
    }
}
