/** Copies each InfraCluster's failure domains to its Cluster, and remembers those that vanish. */
@NullMarked
package io.zonewarden.cluster.domains;

import org.jspecify.annotations.NullMarked;
