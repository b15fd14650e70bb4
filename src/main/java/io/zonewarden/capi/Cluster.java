package io.zonewarden.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Events;
import java.util.List;
import java.util.Optional;

/**
 * What we keep of a Cluster.
 *
 * @param domains sorted by name
 */
public record Cluster(
        Key key,
        String uid,
        ApiVersion version,
        boolean paused,
        boolean deleting,
        List<FailureDomain> domains,
        Optional<Reference> infrastructure,
        boolean infrastructureProvisioned,
        Optional<Condition> sufficientNodes) {

    public static Cluster of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        JsonNode status = object.path("status");
        Key key = Key.of(object);
        return new Cluster(
                key,
                Json.text(metadata, "uid"),
                ApiVersion.of(object),
                isPaused(object),
                metadata.hasNonNull("deletionTimestamp"),
                FailureDomain.listOf(status.path("failureDomains")),
                Reference.infrastructureOf(object, key.namespace()),
                status.path("infrastructureReady").booleanValue()
                        || status.at("/initialization/infrastructureProvisioned")
                                .booleanValue(),
                Condition.find(object, "SufficientNodes"));
    }

    /** By field or by annotation, for any kind of Cluster API. */
    public static boolean isPaused(JsonNode object) {
        return object.path("spec").path("paused").booleanValue()
                || object.path("metadata").path("annotations").has(Names.PAUSED);
    }

    /** For Events about it. */
    public Events.Subject subject() {
        return new Events.Subject(version.apiVersion(), "Cluster", key, uid);
    }

    public Cluster without(String domain) {
        List<FailureDomain> rest =
                domains.stream().filter(other -> !other.name().equals(domain)).toList();
        return new Cluster(
                key, uid, version, paused, deleting, rest, infrastructure, infrastructureProvisioned, sufficientNodes);
    }

    public List<String> domainNames() {
        return domains.stream().map(FailureDomain::name).toList();
    }

    public List<String> controlPlaneDomainNames() {
        return domains.stream()
                .filter(FailureDomain::controlPlane)
                .map(FailureDomain::name)
                .toList();
    }
}
