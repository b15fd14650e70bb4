package io.zonewarden.policystatus;

import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.policy.Cordon;
import io.zonewarden.policy.FleetPolicy;
import io.zonewarden.snapshot.CachedSnapshots;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Keeps each FleetPolicy's status. */
record FleetPolicyReconciler(KubeApi api, CachedSnapshots snapshots, Clock clock) implements Reconciler {
    @Override
    public String name() {
        return "fleetpolicies";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        policies().listen((key, before, after) -> enqueue.accept(key));
        snapshots.listenToContexts(cluster -> policies().keys().forEach(enqueue));
        snapshots
                .fleet()
                .machines()
                .cache()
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
        snapshots.policies().selectedBy(policy).stream()
                .flatMap(cluster -> snapshots.context(cluster.key()).stream())
                .forEach(context -> selected.put(context.cluster(), DomainState.of(context, snapshots)));
        return PolicyStatus.ofFleetPolicy(policy, selected, clock.instant()).store(api, FleetPolicy.RESOURCE)
                ? Result.UPDATED
                : Result.UNCHANGED;
    }

    private Cache<FleetPolicy> policies() {
        return snapshots.policies().fleetPolicies();
    }
}
