package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Resource;
import io.zonewarden.snapshot.CachedSnapshots;
import io.zonewarden.snapshot.ClusterContext;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The back-offs that are avoided or on trial, sorted by domain. */
public final class BackOffs {
    private final CachedSnapshots snapshots;

    BackOffs(CachedSnapshots snapshots) {
        this.snapshots = snapshots;
    }

    public static List<BackOff> in(ClusterContext context) {
        return active(context.recorded(BackOffFormat.RECORDS));
    }

    /** Reads every back-off in one list, and gives each Cluster's. */
    public static Function<Cluster, List<BackOff>> read(KubeApi api, String serviceNamespace) {
        var records = api.list(
                Resource.CONFIG_MAPS, BackOffFormat.RECORDS.allIn(serviceNamespace), BackOffFormat.RECORDS::read);
        return cluster -> active(records.stream()
                .filter(record -> record.cluster().equals(cluster.key()))
                .findFirst()
                .flatMap(record -> record.about(cluster)));
    }

    /** Read from caches. */
    public List<BackOff> of(Key cluster) {
        return snapshots.context(cluster).map(BackOffs::in).orElse(List.of());
    }

    /** Tells of each Cluster whose back-offs may have changed. Call it at start-up. */
    public void listen(Consumer<Key> listener) {
        snapshots.listenToContexts(listener);
    }

    private static List<BackOff> active(Optional<List<BackOffEntry>> entries) {
        return entries.orElse(List.of()).stream()
                .filter(BackOffEntry::active)
                .map(BackOffEntry::backOff)
                .toList();
    }
}
