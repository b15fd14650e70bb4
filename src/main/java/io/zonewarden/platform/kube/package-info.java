/** Requests to an API server. */
@NullMarked
package io.zonewarden.platform.kube;

import org.jspecify.annotations.NullMarked;
