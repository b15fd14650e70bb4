package io.zonewarden.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import io.zonewarden.kube.Resource;
import io.zonewarden.text.Durations;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The spec of a PlacementPolicy, which has the name and namespace of its Cluster. */
public record PlacementPolicy(
        Optional<Mode> mode,
        Map<String, Domain> domains,
        boolean balancedScaleDown,
        boolean rebalance,
        Duration rebalanceInterval) {

    public static final Resource RESOURCE = new Resource("zonewarden.io", "v1alpha1", "placementpolicies");
    /** What holds for a Cluster without a policy. */
    public static final PlacementPolicy NONE = of(Json.object());

    /** Weight and cap apply to workers; a cordon to every Machine. */
    public record Domain(int weight, int maxMachines, boolean cordoned) {
        public static final Domain UNLISTED = new Domain(1, Integer.MAX_VALUE, false);
    }

    public static PlacementPolicy of(JsonNode object) {
        JsonNode spec = object.path("spec");
        Map<String, Domain> domains = new TreeMap<>();
        for (JsonNode domain : spec.path("domains")) {
            domains.put(
                    Json.text(domain, "name"),
                    new Domain(
                            Math.max(1, domain.path("weight").asInt(1)),
                            domain.path("maxMachines").asInt(Integer.MAX_VALUE),
                            domain.path("cordoned").booleanValue()));
        }
        return new PlacementPolicy(
                Mode.parse(Json.text(spec, "mode")),
                Collections.unmodifiableMap(domains),
                Json.text(spec, "scaleDown").equals("Balanced"),
                spec.path("rebalance").path("enabled").booleanValue(),
                Durations.parse(Json.text(spec.path("rebalance"), "minInterval"))
                        .orElse(Duration.ofMinutes(10)));
    }

    public Domain domain(String name) {
        return domains.getOrDefault(name, Domain.UNLISTED);
    }
}
