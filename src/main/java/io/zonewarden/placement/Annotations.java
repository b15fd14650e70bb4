package io.zonewarden.placement;

import io.zonewarden.capi.Machine;
import io.zonewarden.policy.Mode;
import io.zonewarden.policy.PlacementPolicy;
import java.util.List;

/** The annotations that placement writes on a Machine, or obeys. */
public final class Annotations {
    public static final String REASON = "zonewarden.io/reason";
    public static final String MODE = "zonewarden.io/mode";

    private Annotations() {}

    /** The Machine's annotation beats its Cluster's policy, which beats the service's default. */
    public static Mode mode(Machine machine, PlacementPolicy policy, Mode fallback) {
        return Mode.parse(machine.annotation(MODE)).or(policy::mode).orElse(fallback);
    }

    static List<String> mistakes(Machine machine) {
        String mode = machine.annotation(MODE);
        return mode.isEmpty() || Mode.parse(mode).isPresent()
                ? List.of()
                : List.of("metadata.annotations[" + MODE + "]: \"" + mode + "\" is ignored; " + Mode.CHOICES);
    }

    static List<String> path(String annotation) {
        return List.of("metadata", "annotations", annotation);
    }
}
