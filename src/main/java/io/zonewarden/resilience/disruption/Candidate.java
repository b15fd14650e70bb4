package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;

/** A Machine that a {@link Method} would disrupt, why, and how. */
record Candidate(Machine machine, Detachment.Cause cause, Way way) {
    enum Way {
        /** Keep its health check from remediating it. */
        HOLD,
        /** Take it out of its MachineSet, so that its replacement comes first. */
        DETACH,
        /** Delete it, so that its replacement comes afterwards. */
        DELETE
    }
}
