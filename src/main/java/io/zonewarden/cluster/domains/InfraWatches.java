package io.zonewarden.cluster.domains;

import io.zonewarden.cluster.capi.FailureDomain;
import io.zonewarden.cluster.capi.InfraCluster;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** One informer for each provider's kind, for as long as a Cluster refers to it. */
final class InfraWatches {
    private record Source(Resource resource, Key key) {}

    private record Watch(Cache<InfraCluster> cache, Map<Key, Set<Key>> clustersBySource) {}

    private final Manager manager;
    private final Consumer<Key> onChange;
    private final Map<Key, Source> sources = new HashMap<>();
    private final Map<Resource, Watch> watches = new HashMap<>();

    /** @param onChange gets the key of each Cluster whose InfraCluster has changed */
    InfraWatches(Manager manager, Consumer<Key> onChange) {
        this.manager = manager;
        this.onChange = onChange;
    }

    /** Follows this InfraCluster for the Cluster, in place of any other. */
    synchronized Cache<InfraCluster> follow(Key cluster, Resource resource, Key infraCluster) {
        Source source = new Source(resource, infraCluster);
        if (!source.equals(sources.get(cluster))) {
            release(cluster);
            sources.put(cluster, source);
        }
        Watch watch = watches.computeIfAbsent(resource, this::start);
        watch.clustersBySource()
                .computeIfAbsent(infraCluster, first -> new HashSet<>())
                .add(cluster);
        return watch.cache();
    }

    synchronized boolean isFresh(Resource resource) {
        Watch watch = watches.get(resource);
        return watch != null && watch.cache().fresh();
    }

    synchronized void release(Key cluster) {
        Source source = sources.remove(cluster);
        Watch watch = source == null ? null : watches.get(source.resource());
        if (source == null || watch == null) {
            return;
        }
        watch.clustersBySource().computeIfPresent(source.key(), (key, clusters) -> {
            clusters.remove(cluster);
            return clusters.isEmpty() ? null : clusters;
        });
        if (watch.clustersBySource().isEmpty()) {
            watches.remove(source.resource());
            manager.forget(watch.cache());
        }
    }

    synchronized void releaseAll() {
        List.copyOf(sources.keySet()).forEach(this::release);
    }

    private Watch start(Resource resource) {
        Map<Key, Set<Key>> clustersBySource = new HashMap<>();
        Cache<InfraCluster> cache = new Cache<>(InfraCluster::of, FailureDomain.LIMIT);
        cache.listen((key, before, after) -> {
            synchronized (this) {
                clustersBySource.getOrDefault(key, Set.of()).forEach(onChange);
            }
        });
        return new Watch(manager.informOptionally(List.of(resource), Selection.ALL, cache), clustersBySource);
    }
}
