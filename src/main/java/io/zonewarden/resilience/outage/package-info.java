/** Decides when an Outage opens and closes, and what it tells of. */
@NullMarked
package io.zonewarden.resilience.outage;

import org.jspecify.annotations.NullMarked;
