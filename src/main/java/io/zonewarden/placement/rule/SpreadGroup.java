package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Owner;

/**
 * The Machines that one Machine is spread against. Both keys are written into the ledger, so they must not change.
 *
 * @param pool {@code control-plane}, {@code MachineDeployment/NAME}, an owner's {@code KIND/NAME}, or {@code workers}
 * @param revision the part of the pool that a rollout keeps or replaces together
 */
public record SpreadGroup(String pool, String revision) {
    public static final String CONTROL_PLANE = "control-plane";
    public static final String LOOSE_WORKERS = "workers";
    private static final String MACHINE_POOL = "MachinePool/";

    public static SpreadGroup of(Machine machine) {
        if (machine.controlPlane()) {
            return new SpreadGroup(CONTROL_PLANE, machine.outdated() ? "outdated" : "version " + machine.version());
        }
        return new SpreadGroup(machine.pool(), machine.owner().map(Owner::uid).orElse(""));
    }

    /** A MachinePool's Machines count towards their Cluster, but their spread is not ours to judge. */
    public static boolean isPlacedByUs(String pool) {
        return !pool.startsWith(MACHINE_POOL);
    }

    public boolean controlPlane() {
        return pool.equals(CONTROL_PLANE);
    }
}
