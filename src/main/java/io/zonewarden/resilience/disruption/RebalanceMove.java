package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;

/**
 * A worker whose replacement would even out its pool.
 *
 * @param to where the placement rule would put the replacement
 * @param reason one line, with the counts
 */
public record RebalanceMove(Machine machine, String pool, String from, String to, String reason) {}
