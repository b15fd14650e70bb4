package io.zonewarden.pools;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterOwnership;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.json.MergePatch;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Informer;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Resource;
import io.zonewarden.policy.Policies;
import io.zonewarden.text.NameSyntax;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** Keeps nothing between calls. It deletes Machines, so it reads the pool, its Cluster and its children live. */
record PoolReconciler(
        KubeApi api,
        Cache<PoolSummary> pools,
        Informer<Cluster> clusters,
        Policies policies,
        Events events,
        Clock clock)
        implements Reconciler {

    /** Some obstacles, such as another's object under a child's name, end without an event that we see. */
    private static final Duration RECHECK = Duration.ofSeconds(10);

    @Override
    public String name() {
        return "zonalpools";
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(pools.keys());
    }

    @Override
    public Result reconcile(Key key) {
        ZonalPool found =
                api.get(ZonalPool.RESOURCE.at(key)).map(ZonalPool::new).orElse(null);
        if (found == null) {
            return Result.UNCHANGED;
        }
        Optional<String> otherCluster = Children.otherCluster(api, found);
        Key clusterKey = otherCluster.map(key::sibling).orElse(found.cluster());
        Optional<Cluster> cluster = clusters.resource()
                .filter(served -> NameSyntax.isLabelValue(clusterKey.name()))
                .flatMap(served -> api.get(served.at(clusterKey)))
                .map(Cluster::of);
        if (found.deleting()) {
            return tearDown(found, cluster);
        }
        if (otherCluster.isPresent()) {
            // Before the named Cluster becomes the pool's owner, or deleting it would delete the other's Machines.
            return conclude(idle(found, Obstacle.clusterChanged(otherCluster.get())));
        }
        if (found.keepsMachines() && prepare(found, cluster).isPresent()) {
            // The write brings the next reconciliation.
            return Result.UPDATED;
        }
        Pass.Outcome outcome = Obstacle.toAnyChange(found, cluster)
                .map(obstacle -> idle(found, obstacle))
                .orElseGet(() -> act(found, cluster));
        return conclude(outcome);
    }

    private Optional<JsonNode> prepare(ZonalPool pool, Optional<Cluster> cluster) {
        return Teardown.prepare(api, pool)
                .or(() -> cluster.flatMap(
                        owner -> ClusterOwnership.ensure(api, ZonalPool.RESOURCE, pool.object(), owner)));
    }

    private Result tearDown(ZonalPool pool, Optional<Cluster> cluster) {
        if (!pool.finalizers().contains(Teardown.FINALIZER)) {
            return Result.UNCHANGED;
        }
        Optional<Obstacle> pause = Obstacle.pause(pool, cluster);
        if (pause.isPresent()) {
            return conclude(idle(pool, pause.get()));
        }
        Teardown.finish(api, pool, Children.inAnyVersion(api, pool));
        return Result.UPDATED;
    }

    private Pass.Outcome act(ZonalPool pool, Optional<Cluster> cluster) {
        Resource resource = pool.childResource().orElseThrow();
        List<String> domains =
                pool.listedDomains().isEmpty() ? cluster.orElseThrow().domainNames() : pool.listedDomains();
        try {
            return new Pass(new Children(api, pool, resource), events).run(domains, policies.of(pool.cluster()));
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
            return idle(
                    pool,
                    new Obstacle(
                            "KindNotServed",
                            "The API server does not serve %s in %s. Change spec.template.apiVersion."
                                    .formatted(resource.plural(), resource.apiVersion())));
        }
    }

    private Pass.Outcome idle(ZonalPool pool, Obstacle obstacle) {
        return Pass.Outcome.idle(
                pool, Children.inAnyVersion(api, pool).map(Children::list).orElse(List.of()), obstacle);
    }

    private Result conclude(Pass.Outcome outcome) {
        ZonalPool pool = outcome.plan().pool();
        ObjectNode change = MergePatch.between(
                pool.object().path("status"), PoolStatus.of(outcome.plan(), outcome.obstacles(), clock.instant()));
        if (!change.isEmpty()) {
            api.mergePatch(
                    ZonalPool.RESOURCE.at(pool.key(), "status"),
                    MergePatch.guarded(Json.object().set("status", change), pool.object()));
        }
        if (outcome.refusal().isPresent()) {
            throw outcome.refusal().get();
        }
        return new Result(
                outcome.wrote() || !change.isEmpty(),
                outcome.obstacles().isEmpty() ? Optional.empty() : Optional.of(RECHECK));
    }
}
