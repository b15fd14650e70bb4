package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import java.util.Optional;

/** The latest look at each workload cluster. */
interface NodeObservations {
    /** Empty while the first is still to come. */
    Optional<NodeObservation> latest(Cluster cluster);
}
