package io.zonewarden.resilience.disruption;

/** The reasons of the Events that tell of disruptions. Users select on them. */
enum EventReason {
    DOMAIN_OUT("DomainOut", true),
    MACHINES_HELD("MachinesHeld", false),
    MACHINES_DETACHED("MachinesDetached", false),
    NOT_REPLACED("NotReplaced", true),
    REPLACEMENTS_BLOCKED("ReplacementsBlocked", true),
    WOULD_HOLD("WouldHold", false),
    WOULD_DETACH("WouldDetach", false),
    MACHINES_RELEASED("MachinesReleased", false),
    MACHINES_RETURNED("MachinesReturned", false),
    MACHINES_KEPT("MachinesKept", false),
    DETACHED_MACHINES_DELETED("DetachedMachinesDeleted", false),
    DETACHMENT_UNREADABLE("DetachmentUnreadable", true),
    OWNER_RESTORED("OwnerRestored", false),
    SPREAD_NOT_RESTORED("SpreadNotRestored", true),
    MARK_IGNORED("MarkIgnored", true),
    LAUNCH_RETRIED("LaunchRetried", false),
    LAUNCH_NOT_RETRIED("LaunchNotRetried", true),
    WOULD_RETRY_LAUNCH("WouldRetryLaunch", false),
    LAUNCHES_FAIL_EVERYWHERE("LaunchesFailEverywhere", true),
    CONTROL_PLANE_STEERED("ControlPlaneSteered", false),
    CONTROL_PLANE_MACHINE_STUCK("ControlPlaneMachineStuck", true),
    CONTROL_PLANE_UNEVEN("ControlPlaneUneven", true),
    REMOVAL_REFUSED("RemovalRefused", true),
    DISRUPTION_FAILED("DisruptionFailed", true),
    CRD_MISSING("CrdMissing", true),
    MOVE_STARTED("MoveStarted", false),
    MACHINES_MOVED("MachinesMoved", false),
    MOVE_CANCELLED("MoveCancelled", false),
    MOVE_FAILED("MoveFailed", true),
    DRAIN_INCOMPLETE("DrainIncomplete", true),
    DRAIN_WAITING("DrainWaiting", false),
    WOULD_DRAIN("WouldDrain", false),
    REBALANCING("Rebalancing", false),
    REBALANCED("Rebalanced", false),
    REBALANCE_HELD("RebalanceHeld", false),
    WOULD_REBALANCE("WouldRebalance", false),
    REBALANCE_STOPPED("RebalanceStopped", true),
    REBALANCE_INCONCLUSIVE("RebalanceInconclusive", false),
    REBALANCE_FAILED("RebalanceFailed", true);

    private final String text;
    private final boolean warns;

    EventReason(String text, boolean warns) {
        this.text = text;
        this.warns = warns;
    }

    String text() {
        return text;
    }

    boolean warns() {
        return warns;
    }
}
