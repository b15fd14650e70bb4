package io.zonewarden.cluster.policy;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.platform.config.Environment;
import java.util.Arrays;
import java.util.Optional;

/** What placement does with its decisions. */
public enum Mode {
    ASSIGN,
    /** Decide and report; change and deny nothing. */
    AUDIT,
    OFF,
    /** As Assign, but a pool that was there first is left alone. */
    NEW_POOLS;

    public static final String CHOICES = "use Assign, NewPools, Audit or Off";

    public static Optional<Mode> parse(String text) {
        return Arrays.stream(values())
                .filter(mode -> mode.name().replace("_", "").equalsIgnoreCase(text.strip()))
                .findFirst();
    }

    /** What a Machine, or the template of one, asks for itself. */
    public static Optional<Mode> of(Machine machine) {
        return parse(machine.annotation(Marks.MODE));
    }

    /** The Machine's annotation beats its Cluster's policy, which beats the service's default. */
    public static Mode of(Machine machine, PlacementPolicy policy, Mode fallback) {
        return of(machine).orElseGet(() -> policy.modeOr(fallback));
    }

    /** Whether decisions take effect, at least for some pools. */
    public boolean assigns() {
        return this == ASSIGN || this == NEW_POOLS;
    }

    /** The mode where neither a policy nor a Machine names one. */
    public static Mode defaultIn(Environment environment) {
        return environment
                .parsed("ZONEWARDEN_PLACEMENT_MODE", CHOICES, Mode::parse)
                .orElse(NEW_POOLS);
    }
}
