package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.Pins;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.NameSyntax;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads what a pool needs to know of its Cluster. It does so live, since a pool deletes Machines. */
record ClusterLookup(CachedClusters clusters, LiveClusters live, ProviderKinds kinds, Pins pins) {

    Optional<JsonNode> cluster(Key key) {
        return clusters.clusterApi()
                .clusters()
                .resource()
                .filter(served -> NameSyntax.isLabelValue(key.name()))
                .flatMap(served -> live.api().get(served.at(key)));
    }

    /** The version in the control plane's status is that of its oldest Machine, so it changes when an upgrade ends. */
    Optional<String> controlPlaneVersion(JsonNode cluster) {
        JsonNode controlPlane = Reference.controlPlaneOf(cluster).map(this::get).orElse(MissingNode.getInstance());
        return Stream.of("/status/version", "/spec/version")
                .map(pointer -> Json.text(controlPlane.at(pointer)))
                .filter(version -> !version.isEmpty())
                .findFirst();
    }

    /** On Azure the domain 1 is the zone eastus-1. Empty while the region cannot be read. */
    Optional<String> zonePrefix(ZonalPool pool, Optional<Cluster> cluster) {
        Optional<Reference> azure = cluster.flatMap(Cluster::infrastructure)
                .filter(reference -> reference.kind().equals("AzureCluster"))
                .filter(reference ->
                        pool.keepsMachines() || pool.listedDomains().isEmpty());
        return azure.isEmpty()
                ? Optional.of("")
                : Optional.of(Json.text(get(azure.get()).at("/spec/location")))
                        .filter(region -> !region.isEmpty())
                        .map(region -> region.toLowerCase(Locale.ROOT) + "-");
    }

    PoolContext contextOf(ZonalPool pool, Optional<Cluster> cluster, List<String> domains, String zonePrefix) {
        Optional<ClusterContext> context = cluster.map(found -> live.context(found, clusters.recordsOf(found.key())));
        return new PoolContext(
                domains,
                zonePrefix,
                context.map(ClusterContext::policy)
                        .orElseGet(() -> clusters.policies().own(pool.cluster())),
                context.filter(any -> pool.keepsMachines()).map(live::complete),
                live.settings(),
                live.clock().instant());
    }

    /** Why the Machines cannot launch in all of so many domains. A template that we may not read has no pin. */
    Optional<Blocker> pin(ZonalPool pool, int domains) {
        try {
            return Reference.infrastructureOf(
                            pool.template().at("/spec/template"), pool.key().namespace())
                    .filter(template -> pool.keepsMachines() && domains > 1)
                    .flatMap(template -> Optional.of(get(template))
                            .filter(Json::isSet)
                            .flatMap(object -> pins.whyPinned(template, object, domains)))
                    .map(why -> new Blocker("Pinned", why + "."));
        } catch (ApiException e) {
            if (e.isForbidden()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private JsonNode get(Reference reference) {
        return kinds.get(live.api(), reference).orElse(MissingNode.getInstance());
    }
}
