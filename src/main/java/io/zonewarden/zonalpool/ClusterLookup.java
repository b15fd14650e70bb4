package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.placement.Pins;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.text.NameSyntax;
import io.zonewarden.resilience.disruption.Budget;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads what a pool needs to know of its Cluster: the objects live, and the policy and health from the caches. */
record ClusterLookup(
        KubeApi api,
        CachedClusters clusters,
        LiveClusters live,
        ProviderKinds kinds,
        Pins pins,
        Duration gracePeriod,
        Clock clock) {

    Optional<JsonNode> cluster(Key key) {
        return clusters.clusterApi()
                .clusters()
                .resource()
                .filter(served -> NameSyntax.isLabelValue(key.name()))
                .flatMap(served -> api.get(served.at(key)));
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

    PoolContext contextOf(ZonalPool pool, Optional<Cluster> cluster, String zonePrefix) {
        PlacementPolicy policy = cluster.map(clusters.policies()::resolve)
                .orElseGet(() -> clusters.policies().own(pool.cluster()));
        Optional<ClusterState> state = clusters.read(pool.cluster())
                .filter(found -> clusters.clusterApi().fresh());
        return new PoolContext(
                pool.listedDomains().isEmpty() ? cluster.orElseThrow().domainNames() : pool.listedDomains(),
                zonePrefix,
                policy,
                policy.mode().orElse(clusters.policies().defaultMode()),
                state.map(DomainHealth::of),
                state.stream()
                        .flatMap(found -> found.context().backOffs().stream())
                        .filter(backOff -> backOff.scope().pool().isEmpty())
                        .map(BackOff::domain)
                        .collect(Collectors.toSet()),
                draining(pool)
                        .map(context -> Budget.movesBeside(pool.key().name(), live.complete(context)))
                        .orElse(0),
                gracePeriod,
                clock.instant());
    }

    /** The pool's Cluster, if a drain may have the pool delete Machines. */
    Optional<ClusterContext> draining(ZonalPool pool) {
        return clusters.context(pool.cluster())
                .filter(context -> pool.keepsMachines()
                        && context.policy().domains().values().stream().anyMatch(PlacementPolicy.Domain::drain));
    }

    /** How soon a domain will have been out for {@code after}. No event marks that moment. */
    Optional<Duration> untilOut(ZonalPool pool) {
        return clusters
                .read(pool.cluster())
                .filter(state -> pool.keepsMachines() && state.policy().outage().replaces())
                .stream()
                .flatMap(state -> DomainHealth.of(state).outages(Duration.ZERO).stream()
                        .map(outage -> Duration.between(
                                state.now(),
                                outage.since().plus(state.policy().outage().after()))))
                .filter(left -> !left.isNegative())
                .min(Comparator.naturalOrder());
    }

    /** Why the Machines cannot launch in all of so many domains. A template that we may not read has no pin. */
    Optional<Blocker> pin(ZonalPool pool, int domains) {
        try {
            return Reference.infrastructureOf(
                            pool.template().at("/spec/template"), pool.key().namespace())
                    .filter(template -> pool.keepsMachines() && domains > 1)
                    .flatMap(template -> Optional.of(get(template))
                            .filter(Json::isSet)
                            .flatMap(object -> pins.objection(template, object, domains)))
                    .map(why -> new Blocker("Pinned", why + "."));
        } catch (ApiException e) {
            if (e.isForbidden()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private JsonNode get(Reference reference) {
        return kinds.get(api, reference).orElse(MissingNode.getInstance());
    }
}
