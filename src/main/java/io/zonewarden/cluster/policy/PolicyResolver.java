package io.zonewarden.cluster.policy;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.SizeLimit;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one place that knows which policies bear on a Cluster, and so which Clusters a change to one of them wakes. */
public final class PolicyResolver {
    private final List<Consumer<Key>> listeners = new CopyOnWriteArrayList<>();
    private final Cache<PlacementPolicy> policies;
    private final Cache<FleetPolicy> fleetPolicies;
    private final Cache<Map<String, String>> namespaces;
    private final Cache<Cluster> clusters;

    private final Clock clock;
    private Instant lastLook;

    public PolicyResolver(Manager manager, Cache<Cluster> clusters, Clock clock) {
        policies = manager.inform(
                List.of(PlacementPolicy.RESOURCE),
                Selection.ALL,
                new Cache<>(PlacementPolicy::of, PlacementPolicy.SPEC_LIMIT));
        this.clusters = clusters;

        this.clock = clock;
        lastLook = clock.instant();
        fleetPolicies = manager.inform(
                List.of(FleetPolicy.RESOURCE),
                Selection.ALL,
                new Cache<>(FleetPolicy::of, PlacementPolicy.SPEC_LIMIT, PlacementPolicy.STATUS_LIMIT));
        namespaces = manager.inform(
                List.of(Resource.NAMESPACES),
                Selection.ALL.onlyMetadata(),
                new Cache<>(PolicyResolver::labelsOf, SizeLimit.LABELS));
        policies.listen((key, before, after) -> wake(key));
        fleetPolicies.listen((key, before, after) -> fleetPolicyChanged(before, after));
        namespaces.listen((key, before, after) -> namespaceChanged(key.name()));
        manager.every(Duration.ofSeconds(1), this::wakeWhereCordonsEnded);
    }

    public Cache<PlacementPolicy> placementPolicies() {
        return policies;
    }

    /** The PlacementPolicy of this name alone. */
    public PlacementPolicy own(Key cluster) {
        return policies.get(cluster).orElse(PlacementPolicy.NONE);
    }

    public static PlacementPolicy liveOwn(KubeApi api, Key cluster) {
        return api.get(PlacementPolicy.RESOURCE.at(cluster))
                .map(PlacementPolicy::of)
                .orElse(PlacementPolicy.NONE);
    }

    public Cache<FleetPolicy> fleetPolicies() {
        return fleetPolicies;
    }

    /** The Cluster's effective policy now, from the caches. Its cost grows with the FleetPolicies alone. */
    public PlacementPolicy resolve(Cluster cluster) {
        return PolicyMerge.forCluster(
                cluster, own(cluster.key()), fleetPolicies().values(), namespaceOf(cluster), clock.instant());
    }

    /** The same, for decisions that a cache's lag would spoil. */
    public static PlacementPolicy live(KubeApi api, Cluster cluster, Instant now) {
        List<FleetPolicy> fleet = liveFleetPolicies(api);
        Map<String, String> namespace = fleet.stream().anyMatch(FleetPolicy::needsNamespace)
                ? api.get(Resource.NAMESPACES.at(Key.clusterScoped(cluster.key().namespace())))
                        .map(PolicyResolver::labelsOf)
                        .orElse(Map.of())
                : Map.of();
        return PolicyMerge.forCluster(cluster, PolicyResolver.liveOwn(api, cluster.key()), fleet, namespace, now);
    }

    /**
     * Why the policies that were just read may not be what the user wants. An uninstall takes them along with their
     * CRDs, and nobody meant that as a wish to remove Machines. Ask after reading them, and before acting.
     */
    public static Optional<String> removedCrd(KubeApi api) {
        return Stream.of(PlacementPolicy.RESOURCE, FleetPolicy.RESOURCE)
                .filter(api::isRemoved)
                .findFirst()
                .map(kind -> "The CRD " + kind.qualifiedName()
                        + " is missing or being deleted, so the policy is unknown and nothing is changed."
                        + " Apply k8s/crds, or finish the uninstall with zonewarden withdraw.");
    }

    public List<Cluster> selectedBy(FleetPolicy policy) {
        return clusters.values().stream()
                .filter(cluster -> policy.selects(cluster, namespaceOf(cluster)))
                .toList();
    }

    /** Tells of each Cluster whose effective policy may have changed, other than by a change of the Cluster. */
    public void listen(Consumer<Key> listener) {
        listeners.add(listener);
    }

    public boolean fresh() {
        return policies.fresh() && fleetPolicies.fresh() && namespaces.fresh();
    }

    static Map<String, String> labelsOf(JsonNode namespace) {
        return Json.stringMap(namespace.at("/metadata/labels"));
    }

    public Cache<Map<String, String>> namespaces() {
        return namespaces;
    }

    /** No object changes when an {@code until} passes, so no watch would tell. */
    void wakeWhereCordonsEnded() {
        Instant before = lastLook;
        Instant now = clock.instant();
        lastLook = now;
        Predicate<Cordon> ended = cordon -> cordon.holdsAt(before) && !cordon.holdsAt(now);
        policies.keys().stream()
                .filter(key -> own(key).cordons().stream().anyMatch(ended))
                .forEach(this::wake);
        fleetPolicies().values().stream()
                .filter(policy -> policy.source().cordons().stream().anyMatch(ended))
                .forEach(this::wakeSelected);
    }

    private static List<FleetPolicy> liveFleetPolicies(KubeApi api) {
        try {
            return api.list(FleetPolicy.RESOURCE, Selection.ALL, FleetPolicy::of);
        } catch (ApiException e) {
            // A role from before the kind existed gets 403, and not 404, while its CRD is missing too.
            if (e.isNotFound()
                    || (e.isForbidden()
                            && api.firstServed(List.of(FleetPolicy.RESOURCE)).isEmpty())) {
                return List.of();
            }
            throw e;
        }
    }

    private Map<String, String> namespaceOf(Cluster cluster) {
        return namespaces().get(Key.clusterScoped(cluster.key().namespace())).orElse(Map.of());
    }

    /** A change of its status alone wakes nothing. */
    private void fleetPolicyChanged(@Nullable FleetPolicy before, @Nullable FleetPolicy after) {
        if (before == null || after == null || !before.source().equals(after.source())) {
            Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after)).forEach(this::wakeSelected);
        }
    }

    private void namespaceChanged(String name) {
        if (fleetPolicies().values().stream().anyMatch(FleetPolicy::needsNamespace)) {
            clusters.keys().stream().filter(key -> key.namespace().equals(name)).forEach(this::wake);
        }
    }

    private void wakeSelected(FleetPolicy policy) {
        selectedBy(policy).forEach(cluster -> wake(cluster.key()));
    }

    private void wake(Key cluster) {
        listeners.forEach(listener -> listener.accept(cluster));
    }
}
