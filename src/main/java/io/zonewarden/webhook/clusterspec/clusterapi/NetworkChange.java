package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Block;
import java.util.List;

/** Running pods and services keep their addresses, so a provisioned Cluster may gain ranges but not lose one. */
public final class NetworkChange {
    public static final String OVERRIDE = "zonewarden.io/allow-network-change";

    private NetworkChange() {}

    public static List<Finding> check(JsonNode before, JsonNode after) {
        if (!isProvisioned(before.path("status"))) {
            return List.of();
        }
        Findings findings = new Findings(after);
        for (String use : List.of("pods", "services")) {
            compare(findings, ClusterNetwork.blocksPath(use), blocks(before, use), blocks(after, use));
        }
        boolean overridden =
                Json.text(after.at("/metadata/annotations"), OVERRIDE).equals("true");
        return findings.list().stream()
                .map(finding -> overridden ? finding.excused("allowed by that annotation") : finding)
                .toList();
    }

    private static void compare(Findings findings, FieldPath path, List<Block> before, List<Block> after) {
        for (Block block : before) {
            if (after.stream().noneMatch(block::sameRange)) {
                findings.add(
                        Rule.CIDR_CHANGED,
                        path,
                        block.label() + " is in use by a provisioned Cluster and cannot be changed or removed; keep"
                                + " it, or set the annotation " + OVERRIDE + ": \"true\"");
            }
        }
        if (!before.isEmpty()
                && !after.isEmpty()
                && !before.get(0).family().equals(after.get(0).family())) {
            findings.add(
                    Rule.PRIMARY_FAMILY_CHANGED,
                    path,
                    "the first range sets the primary IP family, which was "
                            + before.get(0).family() + "; keep " + before.get(0).label() + " first");
        }
    }

    /** Blocks that do not parse were never in use, and other rules report them. */
    private static List<Block> blocks(JsonNode cluster, String use) {
        return ClusterNetwork.blocks(new Findings(cluster), use);
    }

    static boolean isProvisioned(JsonNode status) {
        return Json.text(status, "phase").equals("Provisioned")
                || status.path("infrastructureReady").booleanValue()
                || status.path("controlPlaneReady").booleanValue()
                || status.at("/initialization/infrastructureProvisioned").booleanValue()
                || status.at("/initialization/controlPlaneInitialized").booleanValue();
    }
}
