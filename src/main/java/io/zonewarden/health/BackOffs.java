package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The back-offs of all Clusters, as every replica sees them. */
public final class BackOffs {
    private final Cache<BackOffRecord> records;
    private final Cache<Cluster> clusters;
    private final String namespace;

    BackOffs(Cache<BackOffRecord> records, Cache<Cluster> clusters, String namespace) {
        this.records = records;
        this.clusters = clusters;
        this.namespace = namespace;
    }

    /** For commands: reads every back-off in one list, and gives each Cluster's. */
    public static Function<Cluster, List<BackOff>> read(KubeApi api, String serviceNamespace) {
        Cache<BackOffRecord> records = new Cache<>(BackOffRecord::of);
        api.forEach(Resource.CONFIG_MAPS, BackOffRecord.allIn(serviceNamespace), records::put);
        return cluster -> active(records, serviceNamespace, cluster);
    }

    /** Those that are avoided or on trial, sorted by domain. Read from caches. */
    public List<BackOff> of(Key cluster) {
        if (records.keys().isEmpty()) {
            return List.of();
        }
        return clusters.get(cluster)
                .map(found -> active(records, namespace, found))
                .orElse(List.of());
    }

    /** Tells of each Cluster whose back-offs may have changed. Call it at start-up. */
    public void listen(Consumer<Key> listener) {
        records.listen((key, before, after) -> Optional.ofNullable(after == null ? before : after)
                .ifPresent(found -> listener.accept(found.cluster())));
    }

    Cache<BackOffRecord> records() {
        return records;
    }

    private static List<BackOff> active(Cache<BackOffRecord> records, String namespace, Cluster cluster) {
        return records.get(BackOffRecord.keyOf(namespace, cluster.key()))
                .map(found -> found.activeFor(cluster))
                .orElse(List.of());
    }
}
