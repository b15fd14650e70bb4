/** Validates cluster specs at admission. The rules, which {@code check} shares, are in the packages below. */
@NullMarked
package io.zonewarden.webhook.clusterspec;

import org.jspecify.annotations.NullMarked;
