package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What one policy object states, with no default filled in.
 *
 * @param name as a message would give it: {@code PlacementPolicy default/prod}
 */
public record PolicySource(String name, JsonNode spec) {
    private static final Set<String> NOT_SETTINGS =
            Set.of("domains", "clusterSelector", "namespaceSelector", "priority");

    /** @param field such as {@code rebalance.enabled} or {@code domains[a].weight} */
    public record Setting(String field, JsonNode value, String source) {}

    public List<String> domainNames() {
        return spec.path("domains")
                .valueStream()
                .map(entry -> Json.text(entry, "name"))
                .toList();
    }

    /** Those that have ended too. */
    public List<Cordon> cordons() {
        return spec.path("domains")
                .valueStream()
                .flatMap(entry -> Cordon.allIn(entry, name).stream())
                .toList();
    }

    /** Every field that it states, but for cordons. */
    List<Setting> settings() {
        List<Setting> settings = new ArrayList<>();
        spec.propertyStream()
                .filter(field -> !NOT_SETTINGS.contains(field.getKey()))
                .forEach(field -> collect(field.getKey(), field.getValue(), settings));
        for (JsonNode entry : spec.path("domains")) {
            for (String field : List.of("weight", "maxMachines")) {
                collect(fieldOf(Json.text(entry, "name"), field), entry.path(field), settings);
            }
        }
        return settings;
    }

    static String fieldOf(String domain, String field) {
        return "domains[" + domain + "]." + field;
    }

    private void collect(String field, JsonNode value, List<Setting> settings) {
        if (value.isObject()) {
            value.properties().forEach(inner -> collect(field + "." + inner.getKey(), inner.getValue(), settings));
        } else if (Json.isSet(value)) {
            settings.add(new Setting(field, value, name));
        }
    }
}
