package io.zonewarden.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.StatusCondition;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Shows on a PlacementPolicy the slips that would otherwise leave it without effect, in silence. */
final class PolicyStatus {
    private static final String VALID = "Valid";

    private PolicyStatus() {}

    static ObjectNode of(JsonNode object, Optional<Cluster> cluster, Instant now) {
        PlacementPolicy policy = PlacementPolicy.of(object);
        List<String> names = List.copyOf(policy.domains().keySet());
        List<String> cordoned =
                names.stream().filter(name -> policy.domain(name).cordoned()).toList();
        List<String> unknown = cluster.map(Cluster::domainNames)
                .map(published ->
                        names.stream().filter(name -> !published.contains(name)).toList())
                .orElse(List.of());

        ObjectNode status = Json.object()
                .put("observedGeneration", object.at("/metadata/generation").asLong());
        if (!cordoned.isEmpty()) {
            status.put("cordoned", String.join(",", cordoned));
        }
        unknown.forEach(name -> status.withArrayProperty("unknownDomains").add(name));
        StatusCondition valid = cluster.map(found -> validity(found, unknown))
                .orElseGet(() -> new StatusCondition(
                        VALID,
                        false,
                        "ClusterNotFound",
                        "There is no Cluster " + Key.of(object) + ". Give a policy its Cluster's name and namespace."));
        status.putArray("conditions").add(valid.on(object, now));
        return status;
    }

    private static StatusCondition validity(Cluster cluster, List<String> unknown) {
        if (unknown.isEmpty()) {
            return new StatusCondition(VALID, true, VALID, "");
        }
        String published = cluster.domains().isEmpty()
                ? "It publishes no failure domains yet."
                : "It publishes " + String.join(", ", cluster.domainNames()) + ".";
        return new StatusCondition(
                VALID,
                false,
                "UnknownDomains",
                "spec.domains names " + String.join(", ", unknown) + ", which the Cluster does not publish. "
                        + published);
    }
}
