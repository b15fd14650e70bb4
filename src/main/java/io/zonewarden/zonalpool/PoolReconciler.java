package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.json.MergePatch;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.resilience.disruption.ClusterLock;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Keeps nothing between calls. It deletes Machines, so it reads the pool, its Cluster and its children live. */
record PoolReconciler(
        KubeApi api,
        Cache<PoolSummary> pools,
        ClusterLookup lookup,
        ClusterLock lock,
        EventRecorder events,
        Clock clock)
        implements Reconciler {

    /** Some waits end without an event that we see: with time, in a MachineSet, or with another's object. */
    private static final Duration RECHECK = Duration.ofSeconds(10);

    @Override
    public String name() {
        return "zonalpools";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        pools.listenBy(PoolSummary::key, enqueue);
        lookup.clusters()
                .listenToContexts(cluster -> pools.values().stream()
                        .filter(pool -> pool.cluster().equals(cluster))
                        .map(PoolSummary::key)
                        .forEach(enqueue));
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
        return found.keepsMachines() ? lock.take(found.cluster(), () -> reconcile(found)) : reconcile(found);
    }

    private Result reconcile(ZonalPool found) {
        Optional<Children> deployments = Children.inAnyVersion(api, found);
        List<Child> listed = deployments.map(Children::list).orElse(List.of());
        Optional<String> otherCluster = found.otherCluster(listed);
        Optional<JsonNode> clusterObject =
                lookup.cluster(otherCluster.map(found.key()::sibling).orElse(found.cluster()));
        Optional<Cluster> cluster = clusterObject.map(Cluster::of);
        // Before all else: a pool that is blocked or being deleted has the same children.
        Optional<Blocker> runaway = deployments
                .filter(any ->
                        found.keepsMachines() && Blocker.pause(found, cluster).isEmpty())
                .flatMap(children -> SelectorRepair.stop(children, listed, events));
        if (runaway.isPresent()) {
            return conclude(idle(found, runaway.get()));
        }
        if (found.deleting()) {
            return tearDown(found, cluster);
        }
        if (Teardown.prepare(api, found)) {
            // The write brings the next reconciliation.
            return Result.UPDATED;
        }
        if (otherCluster.isPresent()) {
            return conclude(idle(found, Blocker.clusterChanged(otherCluster.get())));
        }
        if (!found.keepsMachines()) {
            deployments.ifPresent(children -> Teardown.protect(children, listed));
        }
        ChildSync.Outcome outcome = Blocker.toAnyChange(found, cluster)
                .map(blocker -> idle(found, blocker))
                .orElseGet(() -> act(found, clusterObject));
        return conclude(outcome);
    }

    private Result tearDown(ZonalPool pool, Optional<Cluster> cluster) {
        if (!pool.finalizers().contains(Teardown.FINALIZER)) {
            return Result.UNCHANGED;
        }
        Optional<Blocker> pause = Blocker.pause(pool, cluster).filter(any -> !api.isRemoved(ZonalPool.RESOURCE));
        if (pause.isPresent()) {
            return conclude(idle(pool, pause.get()));
        }
        Teardown.finish(api, pool, Children.inAnyVersion(api, pool));
        return Result.UPDATED;
    }

    private ChildSync.Outcome act(ZonalPool stated, Optional<JsonNode> clusterObject) {
        Optional<ZonalPool> versioned = stated.followsControlPlane()
                ? clusterObject.flatMap(lookup::controlPlaneVersion).map(stated::atVersion)
                : Optional.of(stated);
        if (versioned.isEmpty()) {
            return idle(
                    stated,
                    new Blocker("VersionUnknown", "The Cluster has no control plane that names a version to follow."));
        }
        ZonalPool pool = versioned.get();
        Optional<Cluster> cluster = clusterObject.map(Cluster::of);
        Optional<String> zonePrefix = lookup.zonePrefix(pool, cluster);
        if (zonePrefix.isEmpty()) {
            return idle(
                    pool,
                    new Blocker(
                            "ZonesUnknown", "The AzureCluster is missing, or has no spec.location to name its zones."));
        }
        Resource resource = pool.childResource().orElseThrow();
        try {

            List<String> domains =
                    pool.listedDomains().isEmpty() ? cluster.orElseThrow().domainNames() : pool.listedDomains();
            return new ChildSync(new Children(api, pool, resource), events)
                    .run(
                            domains,
                            () -> lookup.contextOf(pool, cluster, domains, zonePrefix.get()),
                            lookup.pin(pool, domains.size()));
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
            return idle(
                    pool,
                    new Blocker(
                            "KindNotServed",
                            "The API server does not serve %s in %s. Change spec.template.apiVersion."
                                    .formatted(resource.plural(), resource.apiVersion())));
        }
    }

    private ChildSync.Outcome idle(ZonalPool pool, Blocker blocker) {
        return ChildSync.Outcome.idle(
                pool, Children.inAnyVersion(api, pool).map(Children::list).orElse(List.of()), blocker);
    }

    private Result conclude(ChildSync.Outcome outcome) {
        ZonalPool pool = outcome.plan().pool();
        ObjectNode change = MergePatch.between(
                pool.object().path("status"), PoolStatus.of(outcome.plan(), outcome.blockers(), clock.instant()));
        if (!change.isEmpty()) {
            api.mergePatch(
                    ZonalPool.RESOURCE.at(pool.key(), "status"),
                    MergePatch.guarded(Json.object().set("status", change), pool.object()));
            outcome.plan().shares().forEach(share -> announceState(pool, share.domain()));
        }
        if (outcome.refusal().isPresent()) {
            throw outcome.refusal().get();
        }
        boolean atRest =
                outcome.blockers().isEmpty() && outcome.plan().shares().stream().allMatch(DomainShare::steady);
        return new Result(
                outcome.wrote() || !change.isEmpty(),
                atRest
                        ? Optional.empty()
                        : Optional.of(outcome.untilOut()
                                .filter(soon -> soon.compareTo(RECHECK) < 0)
                                .orElse(RECHECK)));
    }

    private void announceState(ZonalPool pool, PoolDomain domain) {
        String before = pool.recordedState(domain.name());
        String state = domain.state().text();
        if (!before.isEmpty() && !before.equals(state)) {
            events.normal(
                    pool.subject(),
                    "DomainStateChanged",
                    "%s was %s, and is %s.".formatted(domain.name(), before, state));
        }
    }
}
