/** Which failure domain a Machine gets, and why, at its admission or after it. */
@NullMarked
package io.zonewarden.placement;

import org.jspecify.annotations.NullMarked;
