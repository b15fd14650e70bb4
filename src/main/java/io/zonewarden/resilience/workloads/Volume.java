package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;

/**
 * A PersistentVolume that is bound.
 *
 * @param exclusive only one Node can have it at a time
 * @param onDisk it is a path on some Node
 */
public record Volume(String name, Key claim, NodeSelector selector, boolean exclusive, boolean onDisk) {
    static Volume of(JsonNode volume, Projections shared) {
        JsonNode spec = volume.path("spec");
        Volume read = new Volume(
                Json.shortText(volume.path("metadata"), "name"),
                new Key(
                        Json.shortText(spec.path("claimRef"), "namespace"),
                        Json.shortText(spec.path("claimRef"), "name")),
                shared.once(NodeSelector.of(spec.at("/nodeAffinity/required"), Json.object(), true)),
                Json.strings(spec.path("accessModes")).stream().noneMatch(mode -> mode.endsWith("Many")),
                spec.has("local") || spec.has("hostPath"));
        shared.count(250 + 2L * (read.name.length() + read.claim.toString().length()));
        return read;
    }
}
