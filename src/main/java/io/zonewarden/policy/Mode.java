package io.zonewarden.policy;

import io.zonewarden.capi.Machine;
import io.zonewarden.config.Environment;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What placement does with its decisions. */
public enum Mode {
    ASSIGN,
    /** Decide and report; change and deny nothing. */
    AUDIT,
    OFF,
    /** As Assign, but a pool that has a running Machine with no domain of ours is left alone. */
    NEW_POOLS;

    public static final String ANNOTATION = "zonewarden.io/mode";
    public static final String CHOICES = "use Assign, NewPools, Audit or Off";

    public static Optional<Mode> parse(String text) {
        return Arrays.stream(values())
                .filter(mode -> mode.name().replace("_", "").equalsIgnoreCase(text.strip()))
                .findFirst();
    }

    /** What a Machine, or the template of one, asks for itself. */
    public static Optional<Mode> of(Machine machine) {
        return parse(machine.annotation(ANNOTATION));
    }

    /** Whether decisions take effect, at least for some pools. */
    public boolean assigns() {
        return this == ASSIGN || this == NEW_POOLS;
    }

    /** What this mode means for one pool: never NewPools. The Cluster's Machines are asked for only under NewPools. */
    public Mode inPool(String pool, Supplier<List<Machine>> machines) {
        if (this != NEW_POOLS) {
            return this;
        }
        boolean wasThereFirst = machines.get().stream()
                .anyMatch(machine -> (machine.hasProviderId()
                                || machine.health().hasNode())
                        && machine.annotation("zonewarden.io/reservation").isEmpty()
                        && machine.pool().equals(pool));
        return wasThereFirst ? OFF : ASSIGN;
    }

    /** The mode where neither a policy nor a Machine names one. */
    public static Mode defaultIn(Environment environment) {
        return environment
                .parsed("ZONEWARDEN_PLACEMENT_MODE", CHOICES, Mode::parse)
                .orElse(ASSIGN);
    }
}
