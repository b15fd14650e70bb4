package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Condition;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What the check for sufficient nodes came to. */
public enum HealthState {
    HEALTHY("True"),
    PROGRESSING("False"),
    UNHEALTHY("False"),
    UNKNOWN("Unknown");

    private final String conditionStatus;

    HealthState(String conditionStatus) {
        this.conditionStatus = conditionStatus;
    }

    /** Reads a Cluster's condition {@code SufficientNodes} back. */
    public static HealthState of(Optional<Condition> sufficientNodes) {
        return sufficientNodes.map(HealthState::of).orElse(UNKNOWN);
    }

    private static HealthState of(Condition condition) {
        if (!condition.isFalse()) {
            return condition.isTrue() ? HEALTHY : UNKNOWN;
        }
        return Arrays.stream(HealthReason.values())
                        .anyMatch(reason ->
                                reason.state() == PROGRESSING && reason.text().equals(condition.reason()))
                ? PROGRESSING
                : UNHEALTHY;
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }

    String conditionStatus() {
        return conditionStatus;
    }
}
