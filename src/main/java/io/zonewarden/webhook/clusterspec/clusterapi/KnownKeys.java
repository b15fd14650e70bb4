package io.zonewarden.webhook.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.webhook.clusterspec.findings.Findings;
import io.zonewarden.webhook.clusterspec.findings.Spelling;
import java.util.List;
import java.util.Map;

/** Reports misspelt keys. No API server has validated a file, so the rules would take such a field for absent. */
final class KnownKeys {
    private KnownKeys() {}

    /** Only near misses are reported: any other key may belong to a later Cluster API. */
    static void check(Findings findings, FieldPath path, List<String> known) {
        JsonNode value = findings.at(path);
        if (Json.isSet(value) && !value.isObject()) {
            findings.wrongValue(path, "a mapping");
        }
        for (Map.Entry<String, JsonNode> field : value.properties()) {
            String key = field.getKey();
            if (!known.contains(key)) {
                Spelling.closest(key, known).ifPresent(meant -> findings.unknownKey(path, key, List.of(meant)));
            }
        }
    }
}
