package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.NameSyntax;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The range within which cluster-autoscaler owns a child's replicas. */
record Autoscaling(int min, int max) {
    static final String MIN = Names.AUTOSCALER_MIN;
    static final String MAX = Names.AUTOSCALER_MAX;
    /** The labels that the Nodes of an empty group would have, as {@code key=value,key=value}. */
    static final String NODE_LABELS = "capacity.cluster-autoscaler.kubernetes.io/labels";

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

    static boolean differs(JsonNode one, JsonNode other) {
        return Stream.of(MIN, MAX, NODE_LABELS)
                .anyMatch(name -> !one.at("/metadata/annotations")
                        .path(name)
                        .equals(other.at("/metadata/annotations").path(name)));
    }

    /** Adds the zone to the template's Node labels. Labels that somebody has written on the child itself are theirs. */
    static void nameZone(ObjectNode annotations, String zone, Optional<Child> stored) {
        boolean theirs = !annotations.has(NODE_LABELS)
                && stored.filter(child -> child.hasAnothersAnnotation(NODE_LABELS))
                        .isPresent();
        if (theirs || !NameSyntax.isLabelValue(zone)) {
            return;
        }
        String prefix = ChildKind.DEPLOYMENT.pinField() + "=";
        Stream<String> others = Arrays.stream(
                        Json.text(annotations, NODE_LABELS).split(",", -1))
                .map(String::strip)
                .filter(label -> !label.isEmpty() && !label.startsWith(prefix));
        annotations.put(
                NODE_LABELS, Stream.concat(others, Stream.of(prefix + zone)).collect(Collectors.joining(",")));
    }

    int clamp(int replicas) {
        return Math.max(min, Math.min(max, replicas));
    }

    /** The range in which a child of this size cannot grow. */
    Autoscaling upTo(int replicas) {
        return new Autoscaling(Math.min(min, replicas), Math.min(max, replicas));
    }

    void markOn(ObjectNode annotations) {
        annotations.put(MIN, String.valueOf(min)).put(MAX, String.valueOf(max));
    }
}
