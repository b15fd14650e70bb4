package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.util.List;

/** What we cache of a ZonalPool: enough to know when to reconcile it, and to measure it. */
record PoolSummary(Key key, String resourceVersion, Key cluster, List<Share> domains) {
    private static final int MAX_NAME = 253;

    /** A hundred of its own, and as many that it is leaving. */
    private static final int MAX_DOMAINS = 200;

    record Share(String domain, int desired, int current, int ready) {
        static Share of(JsonNode entry) {
            return new Share(
                    Json.sharedText(entry, "name"),
                    entry.path("desiredReplicas").asInt(),
                    entry.path("replicas").asInt(),
                    entry.path("readyReplicas").asInt());
        }
    }

    static PoolSummary of(JsonNode object) {
        return new PoolSummary(
                Key.of(object),
                Json.text(object.at("/metadata/resourceVersion")),
                Key.of(object).sibling(Text.truncate(new ZonalPool(object).clusterName(), MAX_NAME)),
                object.at("/status/domains")
                        .valueStream()
                        .limit(MAX_DOMAINS)
                        .map(Share::of)
                        .toList());
    }
}
