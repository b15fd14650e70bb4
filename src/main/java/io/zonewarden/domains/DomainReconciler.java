package io.zonewarden.domains;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.FailureDomain;
import io.zonewarden.capi.InfraCluster;
import io.zonewarden.capi.ProviderKinds;
import io.zonewarden.capi.Reference;
import io.zonewarden.json.Key;
import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Events;
import io.zonewarden.kube.Informer;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.kube.Resource;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Caches say whether a Cluster's domains may be out of date. Live reads decide, so that no old value is written. */
final class DomainReconciler implements Reconciler {
    private static final Duration LOOK_FOR_KIND = Duration.ofSeconds(5);
    /** Reconcilers share few threads, and a provider's conversion webhook may hang. */
    private static final Duration READ_PROVIDER = Duration.ofSeconds(3);

    private final KubeApi api;
    private final Informer<Cluster> clusters;
    private final ProviderKinds kinds;
    private final Events events;
    private final InfraWatches watches;
    private final Map<Key, String> warnings = new ConcurrentHashMap<>();

    DomainReconciler(Manager manager, Informer<Cluster> clusters, ProviderKinds kinds, Events events) {
        this.api = manager.api();
        this.clusters = clusters;
        this.kinds = kinds;
        this.events = events;
        this.watches = new InfraWatches(manager, cluster -> manager.enqueue(this, cluster));
    }

    @Override
    public String name() {
        return "domains";
    }

    @Override
    public Collection<Key> keys() {
        return List.copyOf(clusters.cache().keys());
    }

    @Override
    public Result reconcile(Key key) {
        Cluster cluster = clusters.cache().get(key).orElse(null);
        Reference reference = cluster == null ? null : cluster.infrastructure().orElse(null);
        if (cluster == null || reference == null) {
            watches.release(key);
            warnings.remove(key);
            return Result.UNCHANGED;
        }
        Resource resource = kinds.resolve(api.within(READ_PROVIDER), reference).orElse(null);
        if (resource == null) {
            watches.release(key);
            return Result.UNCHANGED.recheckAfter(LOOK_FOR_KIND);
        }
        Informer<InfraCluster> watch = watches.follow(key, resource, reference.key());
        // The cache also lacks an object that is malformed, which only a live read tells from a missing one.
        Optional<InfraCluster> cached = watch.cache().get(reference.key()).filter(found -> watch.fresh());
        if (cluster.paused() || (cached.isPresent() && !DomainSync.isDue(cluster, cached.get()))) {
            warnings.remove(key);
            return Result.UNCHANGED;
        }
        return clusters.resource()
                .map(served -> copy(served, key, reference, resource))
                .orElse(Result.UNCHANGED);
    }

    /** For a replica that no longer leads. */
    void rest() {
        watches.releaseAll();
        warnings.clear();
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
        String source = reference.kind() + " " + reference.key().name();
        try {
            Optional<InfraCluster> found =
                    api.within(READ_PROVIDER).get(resource.at(reference.key())).map(InfraCluster::of);
            warnings.remove(cluster.key());
            return found;
        } catch (IllegalArgumentException malformed) {
            warnOnce(cluster, source + " is malformed: " + malformed.getMessage());
            return Optional.empty();
        } catch (ApiException refusal) {
            if (refusal.code() == 403) {
                warnOnce(
                        cluster,
                        "May not read " + source + ". Grant Zonewarden's ServiceAccount get, list and watch on "
                                + resource.qualifiedName());
            }
            throw refusal;
        }
    }

    private void warnOnce(Cluster cluster, String message) {
        if (!message.equals(warnings.put(cluster.key(), message))) {
            events.warning(cluster.subject(), "FailureDomainsUnreadable", message);
        }
    }

    private static String names(List<FailureDomain> domains) {
        return domains.isEmpty()
                ? "none"
                : domains.stream().map(FailureDomain::name).collect(Collectors.joining(", "));
    }
}
