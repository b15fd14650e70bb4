package io.zonewarden.placement;

import io.zonewarden.cluster.records.PoolOrigin;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterReconciler;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.RecordStore;
import io.zonewarden.placement.rule.PoolOrigins;
import io.zonewarden.platform.controller.LeaderLease;
import java.time.Instant;
import java.util.Optional;

/** Keeps each Cluster's record of {@link PoolOrigin}s, in every mode, since the mode may change. */
final class PoolOriginReconciler extends ClusterReconciler {
    private final RecordStore records;
    private volatile Optional<Instant> installed = Optional.empty();

    PoolOriginReconciler(CachedClusters clusters, RecordStore records) {
        super("pool-origins", clusters);
        this.records = records;
    }

    @Override
    protected Result reconcile(ClusterState state) {
        boolean wrote = !state.cluster().deleting()
                && records.sync(state.context(), PoolOrigin.RECORDS, PoolOrigins.in(state, this::installed));
        return wrote ? Result.UPDATED : Result.UNCHANGED;
    }

    private Instant installed() {
        if (installed.isEmpty()) {
            installed = LeaderLease.firstStart(records.api(), records.namespace());
        }
        return installed.orElse(Instant.EPOCH);
    }
}
