package io.zonewarden.cluster.capi;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Our annotations on Machines and their templates. */
public final class Marks {
    /** Starts our keys, and the values that we give Cluster API's own annotations, which tells them from another's. */
    public static final String PREFIX = "zonewarden.io/";

    /** A label too. The Machine is out of its MachineSet, and this says how to give it back. */
    public static final String DETACHED = "zonewarden.io/detached";

    /** A pool's only domains, separated by commas. */
    public static final String DOMAINS = "zonewarden.io/domains";

    /** Why we hold it. It outlasts a hold that somebody takes off, so that we do not put that on again. */
    public static final String HELD = "zonewarden.io/held";

    /** Its hold has run out, so the same outage does not hold it again. */
    public static final String HOLD_EXPIRED = "zonewarden.io/hold-expired";

    public static final String MODE = "zonewarden.io/mode";

    /** When it was given back. Its pool's moves pause, so that a failure is not repeated at once. */
    public static final String MOVE_FAILED = "zonewarden.io/move-failed";

    public static final String OBSERVED_ZONE = "zonewarden.io/observed-zone";
    public static final String REASON = "zonewarden.io/reason";

    /** How far we are in making sure that its status is current. */
    public static final String RECHECK = "zonewarden.io/recheck";

    public static final String RESERVATION = "zonewarden.io/reservation";

    /** With any value but "false": never moved, and the last of its domain to be scaled away. */
    public static final String STAY = "zonewarden.io/stay";

    /** The domain that it would have had without us. It is a control plane's, or an old pool's replacement. */
    public static final String STEERED_FROM = "zonewarden.io/steered-from";

    private Marks() {}

    /** The value for one of Cluster API's annotations that we write now. */
    public static String stamp(Instant now) {
        return PREFIX + now.truncatedTo(ChronoUnit.SECONDS);
    }
}
