package io.zonewarden.clusterspec.clusterapi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.clusterspec.findings.Findings;
import io.zonewarden.clusterspec.findings.Spelling;
import io.zonewarden.json.Json;
import io.zonewarden.manifest.FieldPath;
import java.util.List;
import java.util.Map;

/** No API server has vetted a file, and a misshapen field must not pass there for an absent one. */
final class Shapes {
    private Shapes() {}

    /** Only near misses are reported: any other key may belong to a later Cluster API. */
    static void requireKeys(Findings findings, FieldPath path, List<String> known) {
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
