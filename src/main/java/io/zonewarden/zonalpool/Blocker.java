package io.zonewarden.zonalpool;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.webhook.Verdict;
import java.util.List;
import java.util.Optional;

/** Why a pool's children are not yet what its spec asks for: the reason and message of its Reconciled condition. */
record Blocker(String reason, String message) {

    /** Why nothing at all may be done to the children now. */
    static Optional<Blocker> toAnyChange(ZonalPool pool, Optional<Cluster> cluster) {
        List<Verdict.Cause> faults = PoolRules.faults(pool);
        if (!faults.isEmpty()) {
            return of("InvalidSpec", PoolRules.describe(faults));
        }
        boolean needsDomains = pool.listedDomains().isEmpty();
        if (cluster.isEmpty() && (needsDomains || pool.keepsMachines())) {
            return of("ClusterNotFound", "There is no Cluster " + pool.cluster() + ".");
        }
        if (pool.keepsMachines() && cluster.filter(Cluster::deleting).isPresent()) {
            return of("ClusterDeleting", "The Cluster is being deleted.");
        }
        if (needsDomains && cluster.filter(found -> found.domains().isEmpty()).isPresent()) {
            return of("NoDomains", "The Cluster publishes no failure domains. The children stay as they are.");
        }
        return pause(pool, cluster);
    }

    static Blocker clusterChanged(String actual) {
        return new Blocker(
                "ClusterChanged",
                "The pool's Machines are in the Cluster %s, and cannot move. Set spec.clusterName to %s, and create another ZonalPool for another Cluster."
                        .formatted(actual, actual));
    }

    static Blocker nameTaken(ZonalPool pool, String name) {
        return new Blocker(
                "NameTaken",
                "The %s %s is not this pool's. Name it in spec.adopt, delete it, or give the pool another name."
                        .formatted(pool.childKind().kind(), name));
    }

    static Optional<Blocker> pause(ZonalPool pool, Optional<Cluster> cluster) {
        if (Cluster.isPaused(pool.object())) {
            return of("Paused", "The pool has the annotation " + Names.PAUSED + ".");
        }
        return cluster.filter(found -> found.paused() && pool.keepsMachines())
                .map(paused -> new Blocker("Paused", "The Cluster is paused."));
    }

    private static Optional<Blocker> of(String reason, String message) {
        return Optional.of(new Blocker(reason, message));
    }
}
