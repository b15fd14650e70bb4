package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;

/** A Machine that a {@link Method} would disrupt, why, and how. */
record Candidate(Machine machine, Detachment.Cause cause, Way way, String to) {
    /** Its replacement may go anywhere. */
    Candidate(Machine machine, Detachment.Cause cause, Way way) {
        this(machine, cause, way, "");
    }

    enum Way {
        /** Keep its health check from remediating it. */
        HOLD,
        /** Take it out of its MachineSet, so that its replacement comes first. */
        DETACH,
        /** Delete it, so that its replacement comes afterwards. */
        DELETE
    }
}
