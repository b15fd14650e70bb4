package io.zonewarden.resilience.disruption;

import java.util.List;

/**
 * One reason to begin disrupting Machines, in one pass over one Cluster. It says which and how. Whether each may be
 * disrupted is for {@link EligibilityCheck} and {@link Budget} to say.
 */
interface Method {
    /** Most urgent first. */
    List<Candidate> candidates();

    /** Proposes commands for those that are allowed, and notices for the rest. */
    void propose(List<Decision> decisions, Proposal proposal);
}
