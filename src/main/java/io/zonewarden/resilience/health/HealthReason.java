package io.zonewarden.resilience.health;

/** Why a Cluster is in the state that it is in. */
public enum HealthReason {
    NODES_AVAILABLE("NodesAvailable", HealthState.HEALTHY),
    SCALED_TO_ZERO("ScaledToZero", HealthState.HEALTHY),
    GENERATION_NOT_OBSERVED("GenerationNotObserved", HealthState.PROGRESSING),
    SCALING_UP("ScalingUp", HealthState.PROGRESSING),
    SCALING_DOWN("ScalingDown", HealthState.PROGRESSING),
    ROLLING_OUT("RollingOut", HealthState.PROGRESSING),
    MACHINES_FAILED("MachinesFailed", HealthState.UNHEALTHY),
    DEPLOYMENT_UNHEALTHY("MachineDeploymentUnhealthy", HealthState.UNHEALTHY),
    NODES_UNAVAILABLE("NodesUnavailable", HealthState.UNHEALTHY),
    DEADLINE_EXCEEDED("ProgressDeadlineExceeded", HealthState.UNHEALTHY),
    NOT_CHECKED("NotChecked", HealthState.UNKNOWN),
    NO_WORKERS("NoWorkerMachines", HealthState.UNKNOWN),
    NO_KUBECONFIG("NoKubeconfig", HealthState.UNKNOWN),
    KUBECONFIG_REFUSED("KubeconfigRefused", HealthState.UNKNOWN),
    FORBIDDEN("Forbidden", HealthState.UNKNOWN),
    UNREACHABLE("Unreachable", HealthState.UNKNOWN);

    private final String text;
    private final HealthState state;

    HealthReason(String text, HealthState state) {
        this.text = text;
        this.state = state;
    }

    /** As a condition and an Event give it. */
    public String text() {
        return text;
    }

    public HealthState state() {
        return state;
    }
}
