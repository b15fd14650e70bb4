package io.zonewarden.simulation;

import io.zonewarden.cluster.capi.Machine;

/**
 * One write by the service to a Machine.
 *
 * @param machine as it was before
 */
public record MachineWrite(Verb verb, Machine machine) {
    public enum Verb {
        ANNOTATE,
        DETACH,
        GIVE_BACK,
        DELETE;

        static Verb of(Machine before, Machine after) {
            if (before.detached() == after.detached() || before.membership() == Machine.Membership.ORPHANED) {
                return ANNOTATE;
            }
            return after.detached() ? DETACH : GIVE_BACK;
        }
    }
}
