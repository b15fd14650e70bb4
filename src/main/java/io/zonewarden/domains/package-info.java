/** Copies each InfraCluster's failure domains to its Cluster. */
@NullMarked
package io.zonewarden.domains;

import org.jspecify.annotations.NullMarked;
