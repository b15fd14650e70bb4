package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The failure domain that a Node's labels put it in. */
public final class NodeZone {
    private NodeZone() {}

    public static Optional<String> of(JsonNode node, List<String> published) {
        return of(Json.stringMap(node.at("/metadata/labels")), Json.text(node.at("/spec/providerID")), published);
    }

    /** Only ever a published name, since whoever runs the workload cluster can write anything in a label. */
    public static Optional<String> of(Map<String, String> labels, String providerId, List<String> published) {
        String zone = labels.getOrDefault("topology.kubernetes.io/zone", "");
        // An Azure VM that is in no zone is labelled with the number of its fault domain, which is not that zone.
        if (providerId.startsWith("azure:") && zone.matches("\\d+")) {
            return Optional.empty();
        }
        // Azure's domain 1 is labelled eastus-1, and Hetzner's domains are its regions.
        return Stream.of(
                        zone,
                        zone.replaceFirst("^[a-z0-9]+-(\\d)$", "$1"),
                        labels.getOrDefault("topology.kubernetes.io/region", ""))
                .filter(published::contains)
                .findFirst();
    }
}
