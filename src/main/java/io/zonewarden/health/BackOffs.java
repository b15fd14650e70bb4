package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.ClusterRecord;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The back-offs of all Clusters, as every replica sees them. */
public final class BackOffs {
    private final Cache<ClusterRecord<List<Episode>>> records;
    private final Cache<Cluster> clusters;
    private final String namespace;

    BackOffs(Cache<ClusterRecord<List<Episode>>> records, Cache<Cluster> clusters, String namespace) {
        this.records = records;
        this.clusters = clusters;
        this.namespace = namespace;
    }

    /** For commands: reads every back-off in one list, and gives each Cluster's. */
    public static Function<Cluster, List<BackOff>> read(KubeApi api, String serviceNamespace) {
        Cache<ClusterRecord<List<Episode>>> records = new Cache<>(BackOffFormat.RECORDS::read);
        api.forEach(Resource.CONFIG_MAPS, BackOffFormat.RECORDS.allIn(serviceNamespace), records::put);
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
        records.listenBy(ClusterRecord::cluster, listener);
    }

    Cache<ClusterRecord<List<Episode>>> records() {
        return records;
    }

    private static List<BackOff> active(
            Cache<ClusterRecord<List<Episode>>> records, String namespace, Cluster cluster) {
        return records
                .get(BackOffFormat.RECORDS.keyOf(namespace, cluster.key()))
                .flatMap(found -> found.about(cluster))
                .orElse(List.of())
                .stream()
                .filter(Episode::active)
                .map(Episode::backOff)
                .toList();
    }
}
