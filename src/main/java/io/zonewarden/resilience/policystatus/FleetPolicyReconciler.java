package io.zonewarden.resilience.policystatus;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps each FleetPolicy's status. */
record FleetPolicyReconciler(KubeApi api, CachedClusters clusters, SecretAccess secrets, Clock clock)
        implements Reconciler {
    @Override
    public String name() {
        return "fleetpolicies";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        policies().listen((key, before, after) -> enqueue.accept(key));
        clusters.listenToContexts(cluster -> policies().keys().forEach(enqueue));
        clusters.clusterApi()
                .machines()
                .listen((machine, before, after) -> policies().values().stream()
                        .filter(policy -> policy.source().cordons().stream().anyMatch(Cordon::drain))
                        .forEach(policy -> enqueue.accept(Key.clusterScoped(policy.name()))));
    }

    /** Longer than most, since one reconciliation may read the whole fleet. */
    @Override
    public Duration debounce() {
        return Duration.ofSeconds(2);
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(policies().keys());
    }

    @Override
    public Result reconcile(Key key) {
        FleetPolicy policy = policies().get(key).orElse(null);
        if (policy == null) {
            return Result.UNCHANGED;
        }
        Map<Cluster, List<DomainState>> selected = new HashMap<>();
        List<ClusterContext> contexts = clusters.policies().selectedBy(policy).stream()
                .flatMap(cluster -> clusters.context(cluster.key()).stream())
                .toList();
        contexts.forEach(context -> selected.put(context.cluster(), DomainState.of(context, clusters)));
        return PolicyStatus.ofFleetPolicy(policy, selected, clock.instant())
                        .withoutAccessTo(contexts.stream()
                                .filter(secrets::isMissingFor)
                                .map(context -> context.cluster().key())
                                .toList())
                        .store(api, FleetPolicy.RESOURCE)
                ? Result.UPDATED
                : Result.UNCHANGED;
    }

    private Cache<FleetPolicy> policies() {
        return clusters.policies().fleetPolicies();
    }
}
