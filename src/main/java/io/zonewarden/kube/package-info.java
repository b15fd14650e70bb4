/** The API server: requests, informers, the work queue and leader election. */
@NullMarked
package io.zonewarden.kube;

import org.jspecify.annotations.NullMarked;
