package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What we keep of a MachinePool, which may have no Machines.
 *
 * @param spread its instances by domain, from their provider IDs or else from the domains that it names; "" for unknown
 */
public record MachinePool(Key key, String clusterName, Map<String, Integer> spread, Set<String> traits) {
    public static MachinePool of(JsonNode object) {
        JsonNode spec = object.path("spec");
        List<String> named = Json.strings(spec.path("failureDomains"));
        Map<String, Integer> spread = new TreeMap<>();
        Json.strings(spec.path("providerIDList"))
                .forEach(id -> spread.merge(MachineFields.zoneOfProviderId(id), 1, Integer::sum));
        if (spread.isEmpty() || spread.containsKey("")) {
            int replicas = Math.max(
                    spec.path("providerIDList").size(), spec.path("replicas").asInt(1));
            List<String> domains = named.isEmpty() ? List.of("") : named;
            spread.clear();
            for (int i = 0; i < Math.min(replicas, domains.size()); i++) {
                spread.put(domains.get(i), (replicas + domains.size() - 1 - i) / domains.size());
            }
        }
        return new MachinePool(Key.of(object), Json.text(spec, "clusterName"), spread, NodeTraits.ofPool(object));
    }

    public Key cluster() {
        return key.sibling(clusterName);
    }
}
