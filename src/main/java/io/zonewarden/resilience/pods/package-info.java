/** Brings applications through an outage or a drain: moves pods, changes Nodes, and puts those back. */
@NullMarked
package io.zonewarden.resilience.pods;

import org.jspecify.annotations.NullMarked;
