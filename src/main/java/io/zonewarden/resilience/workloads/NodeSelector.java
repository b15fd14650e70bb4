package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.kube.LabelSelector;
import io.zonewarden.platform.kube.Quantities;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Nodes that a pod or a volume requires: those that match any of the terms. Without a term, all do. */
public record NodeSelector(List<LabelSelector> terms) {
    private static final String NAME = "metadata.name";

    /**
     * @param required the {@code nodeSelectorTerms}' parent
     * @param labels a pod's {@code nodeSelector}, which holds beside every term
     */
    static NodeSelector of(JsonNode required, JsonNode labels, boolean withFields) {
        List<JsonNode> terms = required.path("nodeSelectorTerms").valueStream().toList();
        return new NodeSelector((terms.isEmpty() ? List.<JsonNode>of(Json.object()) : terms)
                .stream()
                        .map(term -> {
                            ObjectNode selector = Json.object().set("matchLabels", labels);
                            ArrayNode expressions = selector.putArray("matchExpressions");
                            term.path("matchExpressions").forEach(expressions::add);
                            if (withFields) {
                                term.path("matchFields").forEach(expressions::add);
                            }
                            return LabelSelector.of(selector);
                        })
                        .toList());
    }

    boolean matches(String name, Map<String, String> labels) {
        return terms.stream()
                .anyMatch(term -> term.requirements().stream()
                        .allMatch(requirement ->
                                matches(requirement, requirement.key().equals(NAME) ? Map.of(NAME, name) : labels)));
    }

    boolean uses(String key) {
        return requirements().anyMatch(requirement -> requirement.key().equals(key));
    }

    /** It asks for this very Node, by whatever key. CSI drivers for local disks each have their own. */
    boolean names(WorkloadNode node) {
        String host = node.ownLabels().getOrDefault(WorkloadNode.HOSTNAME, node.name());
        return requirements()
                .anyMatch(requirement -> requirement.operator().equals("In")
                        && (requirement.values().contains(host)
                                || requirement.values().contains(node.name())));
    }

    Stream<LabelSelector.Requirement> requirements() {
        return terms.stream().flatMap(term -> term.requirements().stream());
    }

    @Override
    public String toString() {
        return terms.stream().map(LabelSelector::toString).collect(Collectors.joining(" or "));
    }

    private static boolean matches(LabelSelector.Requirement requirement, Map<String, String> labels) {
        if (!List.of("Gt", "Lt").contains(requirement.operator())
                || requirement.values().isEmpty()) {
            return requirement.matches(labels);
        }
        double difference = Quantities.parse(labels.getOrDefault(requirement.key(), ""))
                - Quantities.parse(requirement.values().get(0));
        return labels.containsKey(requirement.key())
                && (requirement.operator().equals("Gt") ? difference > 0 : difference < 0);
    }
}
