package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;

/**
 * A Machine that is still in a domain that is being drained.
 *
 * @param reason what it waits for, or why it cannot be moved and the remedy
 */
public record DrainingMachine(Machine machine, State state, String reason) {
    public enum State {
        /** Its move begins now. */
        NEXT,
        WAITING,
        MOVING,
        UNMOVABLE
    }

    static DrainingMachine of(Decision decision) {
        Machine machine = decision.machine();
        if (!(decision.eligibility() instanceof Eligibility.Blocked blocked)) {
            return decision.allowed()
                    ? new DrainingMachine(machine, State.NEXT, "")
                    : new DrainingMachine(machine, State.WAITING, "Audit mode: would move it");
        }
        if (blocked.reason() == BlockReason.ZONAL_POOL) {
            return new DrainingMachine(machine, State.MOVING, blocked.text());
        }
        return new DrainingMachine(
                machine, blocked.reason().needsAPerson() ? State.UNMOVABLE : State.WAITING, blocked.text());
    }
}
