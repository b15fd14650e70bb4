package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes one effective policy of those that bear on a Cluster. The first that states a field wins, and this is the only
 * place where a default is filled in.
 *
 * @param now a cordon that has ended by then is left out
 */
record PolicyMerge(List<PolicySource> sources, Instant now) {
    /** The Cluster's own policy comes first, then the FleetPolicies that select it, by priority and by name. */
    static PlacementPolicy forCluster(
            Cluster cluster,
            PlacementPolicy own,
            Collection<FleetPolicy> fleet,
            Map<String, String> namespaceLabels,
            Instant now) {
        List<PolicySource> sources = new ArrayList<>(own.sources());
        fleet.stream()
                .filter(policy -> policy.selects(cluster, namespaceLabels))
                .sorted(FleetPolicy.WINNER_FIRST)
                .forEach(policy -> sources.add(policy.sourceFor(cluster)));
        return sources.isEmpty() ? PlacementPolicy.NONE : new PolicyMerge(List.copyOf(sources), now).effective();
    }

    PlacementPolicy effective() {
        List<Cordon> cordons = sources.stream()
                .flatMap(source -> source.cordons().stream())
                .filter(cordon -> cordon.holdsAt(now))
                .toList();
        Map<String, PlacementPolicy.Domain> domains = new TreeMap<>();
        sources.stream()
                .flatMap(source -> source.spec().path("domains").valueStream())
                .collect(Collectors.groupingBy(entry -> Json.text(entry, "name")))
                .forEach((name, entries) -> domains.put(name, domain(name, entries, cordons)));
        return new PlacementPolicy(
                Mode.parse(Json.text(field("/mode"))),
                Collections.unmodifiableMap(domains),
                Json.text(field("/scaleDown")).equals("Balanced"),
                field("/rebalance/enabled").booleanValue(),
                duration("/rebalance/minInterval", Duration.ofMinutes(10)),
                outage(),
                controlPlane(),
                new PlacementPolicy.Surge(
                        Json.text(field("/rebalance/strategy")).equals("Surge"),
                        Math.max(1, field("/rebalance/maxConcurrent").asInt(1)),
                        field("/rebalance/includeUnassigned").booleanValue()),
                cordons,
                sources);
    }

    private PlacementPolicy.ControlPlane controlPlane() {
        return switch (Json.text(field("/controlPlane"))) {
            case "Steer" -> PlacementPolicy.ControlPlane.STEER;
            case "Balance" -> PlacementPolicy.ControlPlane.BALANCE;
            case "Keep" -> PlacementPolicy.ControlPlane.KEEP;
            default ->
                outage().replaces() ? PlacementPolicy.ControlPlane.AVOID_OUTAGES : PlacementPolicy.ControlPlane.KEEP;
        };
    }

    private PlacementPolicy.OutageSpec outage() {
        PlacementPolicy.OutageSpec.Action action = switch (Json.text(field("/outage/action"))) {
            case "Hold" -> PlacementPolicy.OutageSpec.Action.HOLD;
            case "Replace" -> PlacementPolicy.OutageSpec.Action.REPLACE;
            default -> PlacementPolicy.OutageSpec.Action.REPORT;
        };
        String max = Optional.of(field("/outage/maxDetached").asText())
                .filter(text -> text.matches("\\d{1,7}%?"))
                .orElse("50%");
        return new PlacementPolicy.OutageSpec(
                action,
                duration("/outage/after", Duration.ofMinutes(2)),
                duration("/outage/keepFor", Duration.ofHours(4)),
                Integer.parseInt(max.replace("%", "")),
                max.endsWith("%"),
                Json.text(field("/outage/pods")).equals("Leave"),
                switch (Json.text(field("/outage/fence"))) {
                    case "Always" -> PlacementPolicy.OutageSpec.Fence.ALWAYS;
                    case "Never" -> PlacementPolicy.OutageSpec.Fence.NEVER;
                    default -> PlacementPolicy.OutageSpec.Fence.SAFE;
                });
    }

    private static PlacementPolicy.Domain domain(String name, List<JsonNode> entries, List<Cordon> cordons) {
        List<Cordon> own =
                cordons.stream().filter(cordon -> cordon.domain().equals(name)).toList();
        return new PlacementPolicy.Domain(
                Math.max(1, first(entries.stream(), "/weight").asInt(1)),
                first(entries.stream(), "/maxMachines").asInt(Integer.MAX_VALUE),
                !own.stream().allMatch(Cordon::shift),
                own.stream().anyMatch(Cordon::drain));
    }

    private Duration duration(String pointer, Duration fallback) {
        return Durations.parse(Json.text(field(pointer))).orElse(fallback);
    }

    private JsonNode field(String pointer) {
        return first(sources.stream().map(PolicySource::spec), pointer);
    }

    private static JsonNode first(Stream<JsonNode> objects, String pointer) {
        return objects.map(object -> object.at(pointer))
                .filter(Json::isSet)
                .findFirst()
                .orElse(MissingNode.getInstance());
    }
}
