package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;

/** What became of a candidate in the checks of eligibility and budget. */
record Decision(Candidate candidate, Eligibility eligibility) {
    Machine machine() {
        return candidate.machine();
    }

    boolean allowed() {
        return eligibility instanceof Eligibility.Allowed;
    }
}
