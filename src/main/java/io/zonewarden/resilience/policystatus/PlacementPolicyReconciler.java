package io.zonewarden.resilience.policystatus;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.ClusterOwnership;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each PlacementPolicy's status. */
record PlacementPolicyReconciler(
        KubeApi api, Cache<Stored> policies, CachedClusters clusters, SecretAccess secrets, Clock clock)
        implements Reconciler {
    record Stored(JsonNode object, boolean ownedByCluster) {
        static Stored of(JsonNode policy) {
            return new Stored(Json.keeping(policy, "spec", "status"), ClusterOwnership.isOn(policy));
        }
    }

    static void register(Manager manager, CachedClusters clusters, SecretAccess secrets, Clock clock) {
        // Apart from the resolver's cache, whose listeners should hear only of changes to a spec.
        Cache<Stored> policies = new Cache<>(Stored::of, PlacementPolicy.SPEC_LIMIT, PlacementPolicy.STATUS_LIMIT);
        manager.informOptionally(List.of(PlacementPolicy.RESOURCE), Selection.ALL, policies);
        manager.register(new PlacementPolicyReconciler(manager.api(), policies, clusters, secrets, clock));
    }

    @Override
    public String name() {
        return "placementpolicies";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        policies.listen((key, before, after) -> enqueue.accept(key));
        clusters.listen(key -> policies.get(key).ifPresent(policy -> enqueue.accept(key)));
    }

    @Override
    public Duration debounce() {
        return BURST;
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(policies.keys());
    }

    @Override
    public Result reconcile(Key key) {
        if (policies.get(key).filter(Stored::ownedByCluster).isPresent()) {
            // The write brings the next reconciliation.
            api.get(PlacementPolicy.RESOURCE.at(key))
                    .ifPresent(live -> api.change(PlacementPolicy.RESOURCE, live, ClusterOwnership.removedFrom(live)));
            return Result.UPDATED;
        }
        JsonNode cached = policies.get(key).map(Stored::object).orElse(null);
        // While the two caches differ, the status would describe another generation. The slower one wakes us again.
        if (cached == null
                || !PlacementPolicy.of(cached).equals(clusters.policies().own(key))) {
            return Result.UNCHANGED;
        }
        Optional<ClusterContext> context = clusters.context(key);

        List<DomainState> states =
                context.map(found -> DomainState.of(found, clusters)).orElse(List.of());
        boolean stored = PolicyStatus.ofPlacementPolicy(cached, context, states, clock.instant())
                .withoutAccessTo(context.filter(secrets::isMissingFor).isPresent() ? List.of(key) : List.of())
                .store(api, PlacementPolicy.RESOURCE);
        return stored ? Result.UPDATED : Result.UNCHANGED;
    }
}
