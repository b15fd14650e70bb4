/** One HTTP request and its answer, for the webhooks and the scheduler extender. */
@NullMarked
package io.zonewarden.platform.http;

import org.jspecify.annotations.NullMarked;
