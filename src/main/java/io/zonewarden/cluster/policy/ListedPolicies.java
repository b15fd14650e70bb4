package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Key;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** What {@link PolicyResolver} is to the caches, for objects from a file or a list. */
public final class ListedPolicies {
    private final Map<Key, PlacementPolicy> own = new HashMap<>();
    private final Map<String, FleetPolicy> fleet = new HashMap<>();
    private final Map<String, Map<String, String>> namespaces = new HashMap<>();

    public void addPlacementPolicy(JsonNode object) {
        own.put(Key.of(object), PlacementPolicy.of(object));
    }

    public void addFleetPolicy(JsonNode object) {
        fleet.put(Key.of(object).name(), FleetPolicy.of(object));
    }

    public void addNamespace(JsonNode object) {
        namespaces.put(Key.of(object).name(), PolicyResolver.labelsOf(object));
    }

    /** A FleetPolicy selects by the labels of namespaces, and this one has not been added. */
    public boolean lacks(String namespace) {
        return !namespaces.containsKey(namespace) && fleet.values().stream().anyMatch(FleetPolicy::needsNamespace);
    }

    public PlacementPolicy resolve(Cluster cluster, Instant now) {
        return PolicyMerge.forCluster(
                cluster,
                own.getOrDefault(cluster.key(), PlacementPolicy.NONE),
                fleet.values(),
                namespaces.getOrDefault(cluster.key().namespace(), Map.of()),
                now);
    }
}
