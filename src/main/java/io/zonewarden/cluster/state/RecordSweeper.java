package io.zonewarden.cluster.state;

import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/** Deletes the records of Clusters that have gone. The garbage collector cannot, as they are in another namespace. */
record RecordSweeper(CachedClusters cached, LiveClusters live) implements Reconciler {
    @Override
    public String name() {
        return "records";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        cached.listenToContexts(cluster -> {
            if (!cached.recordsOf(cluster).all().isEmpty()) {
                enqueue.accept(cluster);
            }
        });
    }

    @Override
    public Collection<Key> keys() {
        return cached.clustersWithRecords();
    }

    @Override
    public Result reconcile(Key key) {
        List<ClusterRecord<?>> orphans = cached.recordsOf(key).all().stream()
                .filter(record -> !record.laterFormat())
                .toList();
        // The cache may not show a new Cluster yet, so only the API server can say that one has gone.
        if (orphans.isEmpty()
                || cached.context(key).isPresent()
                || live.cluster(key).isPresent()) {
            return Result.UNCHANGED;
        }
        orphans.forEach(live.records()::delete);
        return Result.UPDATED;
    }
}
