package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;

/**
 * A Machine that is still in a domain that is being drained.
 *
 * @param reason what it waits for, or why it cannot be moved and the remedy
 */
public record Draining(Machine machine, State state, String reason) {
    public enum State {
        /** Its move begins now. */
        NEXT,
        WAITING,
        MOVING,
        UNMOVABLE
    }
}
