package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import java.util.Optional;

/** The range within which cluster-autoscaler owns a child's replicas. */
record Autoscaling(int min, int max) {
    static final String MIN = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
    static final String MAX = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

    static boolean isMarkedOn(JsonNode object) {
        JsonNode annotations = object.at("/metadata/annotations");
        return annotations.has(MIN) && annotations.has(MAX);
    }

    /** Empty unless both annotations are there and make a range. */
    static Optional<Autoscaling> of(JsonNode object) {
        String min = Json.text(object.at("/metadata/annotations"), MIN);
        String max = Json.text(object.at("/metadata/annotations"), MAX);
        return min.matches("\\d{1,9}") && max.matches("\\d{1,9}")
                ? Optional.of(new Autoscaling(Integer.parseInt(min), Integer.parseInt(max)))
                        .filter(range -> range.min <= range.max)
                : Optional.empty();
    }

    int clamp(int replicas) {
        return Math.max(min, Math.min(max, replicas));
    }
}
