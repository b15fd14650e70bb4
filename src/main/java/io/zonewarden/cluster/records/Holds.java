package io.zonewarden.cluster.records;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.text.Times;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Our mark that keeps a health check from remediating a Machine. Its value tells it from anybody else's. */
public final class Holds {
    public enum Reason {
        OUTAGE,
        /** Its Node cannot be seen. If it turns out to be dead, its health check acts before we can tell. */
        UNSEEN
    }

    private Holds() {}

    /** Empty unless the mark is ours. One whose time cannot be read has run out, and does not hold for ever. */
    public static Optional<Instant> since(Machine machine) {
        String mark = machine.annotation(Names.SKIP_REMEDIATION);
        return mark.startsWith(Marks.PREFIX)
                ? Optional.of(Times.parse(mark.substring(Marks.PREFIX.length())).orElse(Instant.EPOCH))
                : Optional.empty();
    }

    public static Reason reason(Machine machine) {
        return machine.annotation(Marks.HELD).equals(OutageFormat.text(Reason.UNSEEN)) ? Reason.UNSEEN : Reason.OUTAGE;
    }

    /** Nobody holds it, so its health check may judge it. */
    public static boolean isFree(Machine machine) {
        return !machine.annotations().containsKey(Names.SKIP_REMEDIATION);
    }

    public static boolean hasExpired(Machine machine) {
        return machine.annotations().containsKey(Marks.HOLD_EXPIRED);
    }

    /** The annotations to write. None if it is held already, by us or by another, or its hold has ended. */
    public static Map<String, String> holding(Machine machine, Reason reason, Instant now) {
        boolean fresh = isFree(machine) && !machine.annotations().containsKey(Marks.HELD) && !hasExpired(machine);
        boolean foundDead = since(machine).isPresent() && reason(machine) == Reason.UNSEEN && reason == Reason.OUTAGE;
        return !machine.deleting() && !machine.controlPlane() && (fresh || foundDead)
                ? Map.of(Names.SKIP_REMEDIATION, Marks.stamp(now), Marks.HELD, OutageFormat.text(reason))
                : Map.of();
    }

    /** The annotations to remove, which are only ours. */
    public static Map<String, String> releasing(Machine machine) {
        Map<String, String> annotations = new HashMap<>();
        since(machine).ifPresent(ours -> annotations.put(Names.SKIP_REMEDIATION, ""));
        Stream.of(Marks.HELD, Marks.HOLD_EXPIRED, Marks.RECHECK)
                .filter(machine.annotations()::containsKey)
                .forEach(name -> annotations.put(name, ""));
        return annotations;
    }
}
