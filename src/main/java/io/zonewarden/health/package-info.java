/** Whether Clusters have sufficient nodes, and which domains back off. */
@NullMarked
package io.zonewarden.health;

import org.jspecify.annotations.NullMarked;
