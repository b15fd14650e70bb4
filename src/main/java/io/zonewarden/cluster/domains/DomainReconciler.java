package io.zonewarden.cluster.domains;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.FailureDomain;
import io.zonewarden.cluster.capi.InfraCluster;
import io.zonewarden.cluster.capi.ProviderKinds;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.EventRecorder;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Caches say whether a Cluster's domains may be out of date. Live reads decide, so that no old value is written. */
final class DomainReconciler implements Reconciler {
    private static final Duration LOOK_FOR_KIND = Duration.ofSeconds(5);
    /** A provider's conversion webhook may hang, and other Clusters wait for the worker. */
    private static final Duration READ_PROVIDER = Duration.ofSeconds(3);

    private static final Duration WAIT_FOR_PROBE = Duration.ofSeconds(1);

    private final KubeApi api;
    private final Cache<Cluster> clusters;
    private final ProviderKinds kinds;
    private final EventRecorder events;
    private final ReadAccess access;
    private final InfraWatches watches;

    /** Kinds whose last read got no answer. */
    private final Set<Resource> unresponsive = ConcurrentHashMap.newKeySet();

    /** A kind that is unresponsive or cannot be watched gets one worker, so that it cannot keep all from the others. */
    private final Set<Resource> probing = ConcurrentHashMap.newKeySet();

    DomainReconciler(Manager manager, Cache<Cluster> clusters, ProviderKinds kinds, EventRecorder events, Clock clock) {
        this.api = manager.api();
        this.clusters = clusters;
        this.kinds = kinds;
        this.events = events;
        this.access = new ReadAccess(api, clock);
        this.watches = new InfraWatches(manager, cluster -> manager.enqueue(this, cluster));
    }

    @Override
    public String name() {
        return "domains";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        clusters.listenBy(Cluster::key, enqueue);
    }

    @Override
    public int workers() {
        return 8;
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(clusters.keys());
    }

    @Override
    public Result reconcile(Key key) {
        Cluster cluster = clusters.get(key).orElse(null);
        Reference reference = cluster == null ? null : cluster.infrastructure().orElse(null);
        if (cluster == null || reference == null) {
            watches.release(key);
            return Result.UNCHANGED;
        }
        Resource resource = kinds.resolve(api.within(READ_PROVIDER), reference).orElse(null);
        if (resource == null) {
            watches.release(key);
            return Result.UNCHANGED.recheckAfter(LOOK_FOR_KIND);
        }
        if (!watches.isFresh(resource) && !access.allows(resource)) {
            watches.release(key);
            warnOnce(
                    cluster,
                    "May not read %s %s, so only Cluster API copies its failure domains. Grant Zonewarden's ServiceAccount get, list and watch on %s"
                            .formatted(reference.kind(), reference.key().name(), resource.qualifiedName()));
            return Result.UNCHANGED.recheckAfter(ReadAccess.REMEMBER);
        }
        Cache<InfraCluster> watch = watches.follow(key, resource, reference.key());
        // The cache also lacks an object that is malformed, which only a live read tells from a missing one.
        Optional<InfraCluster> cached = watch.get(reference.key()).filter(found -> watch.fresh());
        if (cluster.paused() || (cached.isPresent() && !DomainSync.isDue(cluster, cached.get()))) {
            events.report(cluster.subject(), name(), List.of());
            return Result.UNCHANGED;
        }
        boolean suspect = !watch.fresh() || unresponsive.contains(resource);
        if (suspect && !probing.add(resource)) {
            return Result.UNCHANGED.recheckAfter(WAIT_FOR_PROBE);
        }
        try {
            return clusters.resource()
                    .map(served -> copy(served, key, reference, resource))
                    .orElse(Result.UNCHANGED);
        } finally {
            if (suspect) {
                probing.remove(resource);
            }
        }
    }

    @Override
    public void leadershipEnded() {
        watches.releaseAll();
    }

    /** The Cluster is read first: if Cluster API then writes newer domains than those we read, our patch conflicts. */
    private Result copy(Resource served, Key key, Reference reference, Resource resource) {
        JsonNode object = api.get(served.at(key)).orElse(null);
        if (object == null) {
            return Result.UNCHANGED;
        }
        Cluster cluster = Cluster.of(object);
        if (!cluster.infrastructure().equals(Optional.of(reference))) {
            return Result.UNCHANGED;
        }
        InfraCluster source = read(cluster, reference, resource).orElse(null);
        if (source == null || !DomainSync.isDue(cluster, source)) {
            return Result.UNCHANGED;
        }
        api.mergePatch(served.at(key, "status"), FailureDomain.statusPatch(object, source.domains()));
        events.normal(
                cluster.subject(),
                "FailureDomainsSynced",
                "Copied from %s %s: %s (before: %s)"
                        .formatted(
                                reference.kind(),
                                reference.key().name(),
                                names(source.domains()),
                                names(cluster.domains())));
        return Result.UPDATED;
    }

    private Optional<InfraCluster> read(Cluster cluster, Reference reference, Resource resource) {
        try {
            Optional<InfraCluster> found =
                    api.within(READ_PROVIDER).get(resource.at(reference.key())).map(InfraCluster::of);
            events.report(cluster.subject(), name(), List.of());
            unresponsive.remove(resource);
            return found;
        } catch (IllegalArgumentException malformed) {
            warnOnce(
                    cluster,
                    reference.kind() + " " + reference.key().name() + " is malformed: " + malformed.getMessage());
            return Optional.empty();
        } catch (ApiException refusal) {
            if (refusal.isTransient()) {
                unresponsive.add(resource);
            }
            throw refusal;
        }
    }

    private void warnOnce(Cluster cluster, String message) {
        events.report(
                cluster.subject(), name(), List.of(new EventRecorder.Event(true, "FailureDomainsUnreadable", message)));
    }

    private static String names(List<FailureDomain> domains) {
        return domains.isEmpty()
                ? "none"
                : domains.stream().map(FailureDomain::name).collect(Collectors.joining(", "));
    }
}
