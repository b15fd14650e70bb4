package io.zonewarden.resilience.disruption;

/** Why a Machine may not be disrupted. */
public enum BlockReason {
    CONTROL_PLANE(true),
    NO_MACHINE_SET(true),
    STAYS(true),
    PAUSED(true),
    PINNED(true),
    MODE_OFF(true),
    AUTOSCALED(true),
    /** Another controller needs it to be in its MachineSet. */
    NEEDS_ITS_OWNER(true),
    /** Its replacement could not be created, or would not come to us for its domain. */
    NO_REPLACEMENT(true),
    /** Its ZonalPool does the work, by scaling its children. */
    ZONAL_POOL(false),
    CLUSTER_UNSETTLED(false),
    POOL_UNSETTLED(false),
    VERSION_SKEW(false),
    OTHERS_FIRST(false),
    NO_BUDGET(false),
    NO_ROOM(false);

    private final boolean needsAPerson;

    BlockReason(boolean needsAPerson) {
        this.needsAPerson = needsAPerson;
    }

    /** Waiting will not end it. */
    boolean needsAPerson() {
        return needsAPerson;
    }
}
