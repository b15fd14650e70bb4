package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;

/** What we cache of a ZonalPool: enough to know when to reconcile it, and to measure it. */
record PoolSummary(Key key, String resourceVersion, Key cluster, JsonNode domains) {
    static PoolSummary of(JsonNode object) {
        return new PoolSummary(
                Key.of(object),
                Json.text(object.at("/metadata/resourceVersion")),
                new ZonalPool(object).cluster(),
                object.at("/status/domains"));
    }
}
