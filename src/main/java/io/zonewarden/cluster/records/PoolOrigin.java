package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Whether we have begun to spread a pool, or it was there first.
 *
 * @param zones where a pool that was there first is known to run
 */
public record PoolOrigin(boolean spread, Set<String> zones) {
    public static final PoolOrigin SPREAD = new PoolOrigin(true, Set.of());

    /** By pool. */
    public static final RecordKind<Map<String, PoolOrigin>> RECORDS =
            RecordKind.ofJson("pools", "pools", Map.of(), PoolOrigin::read, PoolOrigin::write);

    private static JsonNode write(Map<String, PoolOrigin> origins) {
        ObjectNode pools = Json.object();
        origins.forEach((pool, origin) -> {
            ObjectNode entry = pools.putObject(pool).put("spread", origin.spread());
            origin.zones().forEach(zone -> entry.withArrayProperty("zones").add(zone));
        });
        return pools;
    }

    private static Map<String, PoolOrigin> read(JsonNode pools) {
        Map<String, PoolOrigin> origins = new TreeMap<>();
        pools.forEachEntry((pool, entry) -> origins.put(
                pool,
                new PoolOrigin(entry.path("spread").booleanValue(), new TreeSet<>(Json.strings(entry.path("zones"))))));
        return origins;
    }
}
