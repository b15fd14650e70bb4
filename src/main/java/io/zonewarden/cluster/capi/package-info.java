/** Cluster API as small immutable records. The only place that tells v1beta1 from v1beta2. */
@NullMarked
package io.zonewarden.cluster.capi;

import org.jspecify.annotations.NullMarked;
