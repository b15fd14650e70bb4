/** Whether Clusters have sufficient nodes, and which domains back off. */
@NullMarked
package io.zonewarden.resilience.health;

import org.jspecify.annotations.NullMarked;
