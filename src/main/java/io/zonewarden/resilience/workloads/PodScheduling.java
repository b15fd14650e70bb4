package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Quantities;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * What decides where a pod may run. Preferences are left out, as they keep no pod from running.
 *
 * @param requests in cores, bytes and pieces. A host port is a piece of which each Node has one
 * @param spreads those that say {@code DoNotSchedule}
 */
public record PodScheduling(
        Map<String, Double> requests,
        NodeSelector selector,
        List<Toleration> tolerations,
        List<Spread> spreads,
        List<Affinity> affinities) {
    static final String HOST_PORT = "host port ";

    private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

    /** What the API server gives a pod that says nothing, unless it is configured otherwise. */
    private static final long DEFAULT_TOLERATION_SECONDS = 300;

    public record Toleration(String key, boolean anyValue, String value, String effect, long seconds) {
        boolean tolerates(Taint taint) {
            return (key.isEmpty() || key.equals(taint.key()))
                    && (anyValue || value.equals(taint.value()))
                    && (effect.isEmpty() || effect.equals(taint.effect()));
        }
    }

    public record Spread(
            String key,
            int maxSkew,
            int minDomains,
            LabelSelector pods,
            boolean honorsSelector,
            boolean honorsTaints) {}

    /** @param namespaces empty for all, which a {@code namespaceSelector} is taken to mean */
    public record Affinity(boolean anti, String key, LabelSelector pods, List<String> namespaces) {}

    /** @param daemon each pod of a DaemonSet names its own Node, which would make them all differ */
    static PodScheduling of(JsonNode spec, String namespace, Map<String, String> labels, boolean daemon) {
        List<Affinity> affinities = new ArrayList<>();
        for (String kind : List.of("podAffinity", "podAntiAffinity")) {
            for (JsonNode term : spec.path("affinity").path(kind).path(REQUIRED)) {
                List<String> named = Json.strings(term.path("namespaces"));
                List<String> namespaces = named.isEmpty() ? List.of(namespace) : named;
                if (term.has("labelSelector")) {
                    affinities.add(new Affinity(
                            kind.equals("podAntiAffinity"),
                            Json.text(term, "topologyKey"),
                            selector(term, labels),
                            term.has("namespaceSelector") ? List.of() : namespaces));
                }
            }
        }
        return new PodScheduling(
                requests(spec),
                NodeSelector.of(spec.at("/affinity/nodeAffinity").path(REQUIRED), spec.path("nodeSelector"), !daemon),
                spec.path("tolerations")
                        .valueStream()
                        .map(one -> new Toleration(
                                Json.text(one, "key"),
                                Json.text(one, "operator").equals("Exists"),
                                Json.text(one, "value"),
                                Json.text(one, "effect"),
                                one.path("tolerationSeconds").asLong(Long.MAX_VALUE)))
                        .toList(),
                spec.path("topologySpreadConstraints")
                        .valueStream()
                        .filter(one ->
                                Json.text(one, "whenUnsatisfiable").equals("DoNotSchedule") && one.has("labelSelector"))
                        .map(one -> new Spread(
                                Json.text(one, "topologyKey"),
                                one.path("maxSkew").asInt(1),
                                one.path("minDomains").asInt(1),
                                selector(one, labels),
                                !Json.text(one, "nodeAffinityPolicy").equals("Ignore"),
                                Json.text(one, "nodeTaintsPolicy").equals("Honor")))
                        .toList(),
                List.copyOf(affinities));
    }

    boolean tolerates(Taint taint) {
        return !taint.repels() || tolerations.stream().anyMatch(toleration -> toleration.tolerates(taint));
    }

    /** It asks to stay on a dead Node for longer than a pod does that asks for nothing. */
    public boolean waitsForItsNode() {
        return Stream.of("node.kubernetes.io/unreachable", "node.kubernetes.io/not-ready")
                .map(key -> new Taint(key, "", "NoExecute", ""))
                .flatMap(taint -> tolerations.stream()
                        .filter(toleration -> toleration.tolerates(taint))
                        .limit(1))
                .anyMatch(toleration -> toleration.seconds() > DEFAULT_TOLERATION_SECONDS);
    }

    private static LabelSelector selector(JsonNode term, Map<String, String> labels) {
        List<LabelSelector.Requirement> all =
                new ArrayList<>(LabelSelector.of(term.path("labelSelector")).requirements());
        for (String key : Json.strings(term.path("matchLabelKeys"))) {
            Optional.ofNullable(labels.get(key))
                    .ifPresent(value -> all.add(new LabelSelector.Requirement(key, "In", List.of(value))));
        }
        return new LabelSelector(all);
    }

    /** Sidecars run beside the containers, and the other init containers before them. */
    private static Map<String, Double> requests(JsonNode spec) {
        Map<String, Double> running = new HashMap<>(Map.of("pods", 1.0));
        Map<String, Double> starting = new HashMap<>();
        for (JsonNode container : spec.path("initContainers")) {
            boolean sidecar = Json.text(container, "restartPolicy").equals("Always");
            add(container.at("/resources/requests"), sidecar ? running : starting, sidecar ? Double::sum : Math::max);
        }
        for (JsonNode container : spec.path("containers")) {
            add(container.at("/resources/requests"), running, Double::sum);
            container
                    .path("ports")
                    .valueStream()
                    .filter(port -> port.path("hostPort").asInt() > 0)
                    .forEach(port -> running.put(
                            HOST_PORT + port.path("hostPort").asInt() + "/"
                                    + port.path("protocol").asText("TCP"),
                            1.0));
        }
        starting.forEach((name, amount) -> running.merge(name, amount, Math::max));
        add(spec.at("/resources/requests"), running, Math::max);
        add(spec.path("overhead"), running, Double::sum);
        return Map.copyOf(running);
    }

    private static void add(JsonNode amounts, Map<String, Double> total, BinaryOperator<Double> how) {
        amounts.properties()
                .forEach(amount -> total.merge(
                        amount.getKey(), Quantities.parse(amount.getValue().asText()), how));
    }
}
