package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Names that Cluster API puts into labels, or tells list entries apart by. */
public final class NameRules {
    private static final FieldPath NAME = FieldPath.of("metadata", "name");
    private static final int LONGEST_LABEL = 63;

    private NameRules() {}

    /** For an object whose name becomes a label's value. */
    public static void checkLength(Findings findings) {
        checkLength(findings, NAME);
    }

    /** @param key the field that names an entry of {@code machineDeployments} and {@code machinePools} */
    static void checkWorkers(Findings findings, FieldPath workers, String key) {
        for (String list : List.of("machineDeployments", "machinePools")) {
            Set<String> seen = new HashSet<>();
            for (FieldPath entry : findings.items(workers.child(list))) {
                FieldPath path = entry.child(key);
                JsonNode name = findings.at(path);
                if ("".equals(name.textValue())) {
                    findings.add(Rule.NAME_INVALID, path, "the " + key + " is empty; give the entry one");
                } else if (name.isTextual() && !seen.add(name.textValue())) {
                    findings.add(
                            Rule.NAME_INVALID,
                            path,
                            Findings.show(name) + " is used twice in " + list + "; give each entry its own " + key);
                } else if (key.equals("name")) {
                    checkLength(findings, path);
                }
            }
        }
    }

    private static void checkLength(Findings findings, FieldPath path) {
        int length = Json.text(findings.at(path)).length();
        if (length > LONGEST_LABEL) {
            findings.add(
                    Rule.NAME_INVALID,
                    path,
                    "the name has " + length + " characters and becomes a label's value; use at most " + LONGEST_LABEL);
        }
    }
}
