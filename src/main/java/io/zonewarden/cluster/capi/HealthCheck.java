package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What we keep of a MachineHealthCheck.
 *
 * @param timeout the shortest time for which it lets a Node be not Ready; empty if it does not look at that
 */
public record HealthCheck(Key cluster, Optional<Duration> timeout) {
    private static final Set<String> READINESS = Set.of("Ready", "NodeReady", "NodeHealthy");

    public static HealthCheck of(JsonNode object) {
        JsonNode spec = object.path("spec");
        return new HealthCheck(
                Key.of(object).sibling(Json.shortText(spec, "clusterName")),
                Stream.of(
                                "/unhealthyConditions",
                                "/checks/unhealthyNodeConditions",
                                "/checks/unhealthyMachineConditions")
                        .flatMap(list -> spec.at(list).valueStream())
                        .filter(condition -> READINESS.contains(Json.text(condition, "type")))
                        .map(condition -> Durations.parse(Json.text(condition, "timeout"))
                                .orElse(Duration.ofSeconds(
                                        condition.path("timeoutSeconds").asInt())))
                        .min(Comparator.naturalOrder()));
    }
}
