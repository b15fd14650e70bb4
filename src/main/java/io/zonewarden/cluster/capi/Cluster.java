package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What we keep of a Cluster.
 *
 * @param domains sorted by name
 * @param unreachable Cluster API cannot reach its API server, so what its Machines say of their Nodes is out of date
 * @param probeChanged when that last changed; the epoch if nobody says
 */
public record Cluster(
        Key key,
        String uid,
        ApiVersion version,
        boolean paused,
        boolean deleting,
        List<FailureDomain> domains,
        Optional<Reference> infrastructure,
        String controlPlaneKind,
        boolean infrastructureProvisioned,
        Optional<Condition> sufficientNodes,
        boolean unreachable,
        Instant probeChanged,
        Map<String, String> labels) {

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
                Json.sharedText(object.at("/spec/controlPlaneRef"), "kind"),
                status.path("infrastructureReady").booleanValue()
                        || status.at("/initialization/infrastructureProvisioned")
                                .booleanValue(),
                Condition.find(object, "SufficientNodes").map(Condition::abridged),
                Condition.is(object, "RemoteConnectionProbe", "False"),
                Condition.find(object, "RemoteConnectionProbe")
                        .map(Condition::since)
                        .orElse(Instant.EPOCH),
                Json.stringMap(metadata.path("labels")));
    }

    /** By field or by annotation, for any kind of Cluster API. */
    public static boolean isPaused(JsonNode object) {
        return object.path("spec").path("paused").booleanValue()
                || object.path("metadata").path("annotations").has(Names.PAUSED);
    }

    /** For Events about it. */
    public EventRecorder.Subject subject() {
        return new EventRecorder.Subject(version.apiVersion(), "Cluster", key, uid);
    }

    public Cluster without(String domain) {
        List<FailureDomain> rest =
                domains.stream().filter(other -> !other.name().equals(domain)).toList();
        return new Cluster(
                key,
                uid,
                version,
                paused,
                deleting,
                rest,
                infrastructure,
                controlPlaneKind,
                infrastructureProvisioned,
                sufficientNodes,
                unreachable,
                probeChanged,
                labels);
    }

    public List<String> domainNames() {
        return domains.stream().map(FailureDomain::name).toList();
    }

    /** Those that any of the Clusters publishes, sorted. */
    public static List<String> domainNamesOf(Collection<Cluster> clusters) {
        return clusters.stream()
                .flatMap(cluster -> cluster.domainNames().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public List<String> controlPlaneDomainNames() {
        return domains.stream()
                .filter(FailureDomain::controlPlane)
                .map(FailureDomain::name)
                .toList();
    }

    /** Neither paused nor being deleted. Any other is left exactly as it is. */
    public boolean active() {
        return !paused && !deleting;
    }
}
