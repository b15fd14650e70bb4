/** The rules for Clusters and MachineDeployments. */
@NullMarked
package io.zonewarden.clusterspec.clusterapi;

import org.jspecify.annotations.NullMarked;
