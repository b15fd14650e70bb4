/** ZonalPool: one object that keeps a MachineDeployment, or a Deployment, in each failure domain. */
@NullMarked
package io.zonewarden.zonalpool;

import org.jspecify.annotations.NullMarked;
