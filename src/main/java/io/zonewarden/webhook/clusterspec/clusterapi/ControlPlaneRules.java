package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.FailureDomain;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Text;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.List;

/** etcd needs a majority. Even numbers only warn, because a Cluster does not say whether its etcd is external. */
final class ControlPlaneRules {
    private static final FieldPath REPLICAS = FieldPath.of("spec", "topology", "controlPlane", "replicas");

    private ControlPlaneRules() {}

    static void reportNoReplicas(Findings findings, FieldPath path) {
        findings.add(
                Rule.CONTROL_PLANE_REPLICAS,
                path,
                "a control plane cannot run with " + findings.at(path) + " replicas; use 1, 3 or 5");
    }

    static void checkOdd(Findings findings, FieldPath path) {
        long replicas = findings.at(path).intValue();
        if (replicas % 2 == 0) {
            findings.add(
                    Rule.CONTROL_PLANE_EVEN,
                    path,
                    replicas + " etcd members survive no more failures than " + (replicas - 1) + "; use "
                            + (replicas + 1));
        }
    }

    static void check(Findings findings, List<FailureDomain> domains) {
        JsonNode value = findings.at(REPLICAS);
        if (Json.isSet(value) && (!value.isInt() || value.intValue() < 0)) {
            findings.wrongValue(REPLICAS, "a whole number, without quotes");
            return;
        }
        long replicas = value.intValue();
        if (value.isInt() && replicas == 0) {
            reportNoReplicas(findings, REPLICAS);
        }
        if (replicas < 2) {
            return;
        }
        checkOdd(findings, REPLICAS);
        long eligible = domains.stream().filter(FailureDomain::controlPlane).count();
        long fullest = eligible == 0 ? 0 : (replicas + eligible - 1) / eligible;
        if (replicas - fullest <= replicas / 2) {
            findings.add(
                    Rule.CONTROL_PLANE_QUORUM,
                    REPLICAS,
                    replicas + " replicas in " + Text.count(eligible, "control plane failure domain") + " put "
                            + fullest + " in one, whose loss takes etcd's quorum; use an odd number of replicas in"
                            + " at least 3 domains");
        }
    }
}
