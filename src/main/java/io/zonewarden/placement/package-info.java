/** Which failure domain a Machine gets, and why: the webhooks, and late placement. */
@NullMarked
package io.zonewarden.placement;

import org.jspecify.annotations.NullMarked;
