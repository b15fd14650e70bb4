package io.zonewarden.policy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterOwnership;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.json.MergePatch;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Informer;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Selection;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Keeps each PlacementPolicy's status, and its owner reference to its Cluster. */
record PolicyReconciler(KubeApi api, Cache<JsonNode> policies, Cache<Cluster> clusters, Clock clock)
        implements Reconciler {

    static void register(Manager manager, Informer<Cluster> clusters, Clock clock) {
        // Apart from Policies, whose listeners should hear only of changes to a spec.
        Cache<JsonNode> policies = new Cache<>(PolicyReconciler::withoutManagedFields);
        Reconciler reconciler = new PolicyReconciler(manager.api(), policies, clusters.cache(), clock);
        policies.listen((key, before, after) -> manager.enqueue(reconciler, key));
        clusters.cache()
                .listen((key, before, after) ->
                        policies.get(key).ifPresent(policy -> manager.enqueue(reconciler, key)));
        manager.informOptionally(List.of(PlacementPolicy.RESOURCE), Selection.ALL, policies);
        manager.register(reconciler);
    }

    @Override
    public String name() {
        return "placementpolicies";
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(policies.keys());
    }

    @Override
    public Result reconcile(Key key) {
        JsonNode cached = policies.get(key).orElse(null);
        if (cached == null) {
            return Result.UNCHANGED;
        }
        Optional<Cluster> cluster = clusters.get(key);
        Optional<JsonNode> owned =
                cluster.flatMap(owner -> ClusterOwnership.ensure(api, PlacementPolicy.RESOURCE, cached, owner));
        JsonNode policy = owned.orElse(cached);
        ObjectNode change =
                MergePatch.between(policy.path("status"), PolicyStatus.of(policy, cluster, clock.instant()));
        if (change.isEmpty()) {
            return owned.isPresent() ? Result.UPDATED : Result.UNCHANGED;
        }
        api.mergePatch(
                PlacementPolicy.RESOURCE.at(key, "status"),
                MergePatch.guarded(Json.object().set("status", change), policy));
        return Result.UPDATED;
    }

    private static JsonNode withoutManagedFields(JsonNode policy) {
        policy.withObjectProperty("metadata").remove("managedFields");
        return policy;
    }
}
