/** What operators ask of placement: PlacementPolicy, FleetPolicy, and the one policy that they make for a Cluster. */
@NullMarked
package io.zonewarden.cluster.policy;

import org.jspecify.annotations.NullMarked;
