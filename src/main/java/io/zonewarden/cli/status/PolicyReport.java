package io.zonewarden.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PolicySource;
import io.zonewarden.platform.json.Json;
import java.util.ArrayList;
import java.util.List;

/** The part of a Cluster's status that says which policy each cordon and setting came from. */
final class PolicyReport {
    private PolicyReport() {}

    static List<String> lines(PlacementPolicy policy) {
        List<String> lines = new ArrayList<>();
        policy.cordons().forEach(cordon -> lines.add("    " + cordon.domain() + " is " + cordon.describe()));
        for (PolicySource source : policy.sources()) {
            List<String> won = policy.settings().stream()
                    .filter(setting -> setting.source().equals(source.name()))
                    .map(setting -> setting.field() + "=" + setting.value().asText())
                    .toList();
            if (!won.isEmpty()) {
                lines.add("  From " + source.name() + ": " + String.join(", ", won));
            }
        }
        return lines;
    }

    static ObjectNode toJson(PlacementPolicy policy) {
        ObjectNode json = Json.object();
        ArrayNode settings = json.putArray("settings");
        policy.settings()
                .forEach(setting -> settings.addObject()
                        .put("field", setting.field())
                        .put("source", setting.source())
                        .set("value", setting.value()));
        ArrayNode cordons = json.putArray("cordons");
        for (Cordon cordon : policy.cordons()) {
            ObjectNode entry = cordons.addObject()
                    .put("domain", cordon.domain())
                    .put("source", cordon.source())
                    .put("drain", cordon.drain())
                    .put("shift", cordon.shift())
                    .put("reason", cordon.reason());
            cordon.until().ifPresent(end -> entry.put("until", end.toString()));
        }
        return json;
    }
}
