package io.zonewarden.policystatus;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.ClusterOwnership;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Selection;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.ClusterContext;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps each PlacementPolicy's status. */
record PlacementPolicyReconciler(KubeApi api, Cache<Stored> policies, CachedSnapshots snapshots, Clock clock)
        implements Reconciler {
    record Stored(JsonNode object, boolean ownedByCluster) {
        static Stored of(JsonNode policy) {
            return new Stored(Json.keeping(policy, "spec", "status"), ClusterOwnership.isOn(policy));
        }
    }

    static void register(Manager manager, CachedSnapshots snapshots, Clock clock) {
        // Apart from Policies, whose listeners should hear only of changes to a spec.
        Cache<Stored> policies = new Cache<>(Stored::of, PlacementPolicy.SPEC_LIMIT, PlacementPolicy.STATUS_LIMIT);
        manager.informOptionally(List.of(PlacementPolicy.RESOURCE), Selection.ALL, policies);
        manager.register(new PlacementPolicyReconciler(manager.api(), policies, snapshots, clock));
    }

    @Override
    public String name() {
        return "placementpolicies";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        policies.listen((key, before, after) -> enqueue.accept(key));
        snapshots.listen(key -> policies.get(key).ifPresent(policy -> enqueue.accept(key)));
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
                || !PlacementPolicy.of(cached)
                        .equals(snapshots.policies().policies().of(key))) {
            return Result.UNCHANGED;
        }
        Optional<ClusterContext> context = snapshots.context(key);

        List<DomainState> states =
                context.map(found -> DomainState.of(found, snapshots)).orElse(List.of());
        boolean stored = PolicyStatus.ofPlacementPolicy(cached, context, states, clock.instant())
                .store(api, PlacementPolicy.RESOURCE);
        return stored ? Result.UPDATED : Result.UNCHANGED;
    }
}
