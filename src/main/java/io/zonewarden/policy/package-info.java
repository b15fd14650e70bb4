/** PlacementPolicy: what operators ask of placement in one Cluster. */
@NullMarked
package io.zonewarden.policy;

import org.jspecify.annotations.NullMarked;
