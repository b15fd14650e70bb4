package io.zonewarden.webhook.clusterspec.pharos;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.network.Addresses;
import java.util.Map;

/** A host's labels and taints. Kubernetes would refuse a bad one only after the host has been installed. */
final class NodeMetadataRules {
    private static final String MASTER_TAINT = "node-role.kubernetes.io/master";
    private static final String NAME_SYNTAX =
            "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end";

    private NodeMetadataRules() {}

    static void check(Findings findings, FieldPath host) {
        for (Map.Entry<String, JsonNode> label :
                findings.at(host.child("labels")).properties()) {
            FieldPath path = host.child("labels", label.getKey());
            checkKey(findings, Rule.LABEL_INVALID, path, label.getKey());
            checkValue(findings, Rule.LABEL_INVALID, path);
        }
        FieldPath taints = host.child("taints");
        for (FieldPath taint : findings.items(taints)) {
            JsonNode key = findings.at(taint.child("key"));
            if (key.isTextual()) {
                checkKey(findings, Rule.TAINT_INVALID, taint.child("key"), key.textValue());
            }
            checkValue(findings, Rule.TAINT_INVALID, taint.child("value"));
        }
        if (Json.text(findings.at(host), "role").equals("master")
                && findings.at(taints).isArray()
                && findings.at(taints).valueStream().noneMatch(NodeMetadataRules::isMasterTaint)) {
            findings.add(
                    Rule.MASTER_TAINT_DROPPED,
                    taints,
                    "these replace the default taint, so workloads will run on this master; unless that is meant, add"
                            + " {key: " + MASTER_TAINT + ", effect: NoSchedule}");
        }
    }

    private static boolean isMasterTaint(JsonNode taint) {
        return Json.text(taint, "key").equals(MASTER_TAINT)
                && Json.text(taint, "effect").equals("NoSchedule");
    }

    private static void checkKey(Findings findings, Rule rule, FieldPath path, String key) {
        int slash = key.indexOf('/');
        if ((slash >= 0 && !Addresses.isDnsSubdomain(key.substring(0, slash)))
                || !NameSyntax.isLabelValue(key.substring(slash + 1))) {
            findings.add(
                    rule,
                    path,
                    Findings.quote(key) + " is not a valid key; after an optional prefix such as example.com/, use "
                            + NAME_SYNTAX);
        }
    }

    private static void checkValue(Findings findings, Rule rule, FieldPath path) {
        String value = findings.at(path).asText("");
        if (!value.isEmpty() && !NameSyntax.isLabelValue(value)) {
            findings.add(rule, path, Findings.quote(value) + " is not a valid value; use " + NAME_SYNTAX);
        }
    }
}
