package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.text.Times;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Our mark that keeps a health check from remediating a Machine. Its value tells it from anybody else's. */
final class Holds {

    private Holds() {}

    /** Empty unless the mark is ours. One whose time cannot be read has run out, and does not hold for ever. */
    static Optional<Instant> since(Machine machine) {
        String mark = machine.annotation(Names.SKIP_REMEDIATION);
        return mark.startsWith(Marks.PREFIX)
                ? Optional.of(Times.parse(mark.substring(Marks.PREFIX.length())).orElse(Instant.EPOCH))
                : Optional.empty();
    }

    /** The annotations to write. None for a Machine that is held already, by us or by another, or no longer can be. */
    static Map<String, String> holding(Machine machine, Instant now) {
        boolean needless = machine.deleting()
                || machine.annotations().containsKey(Names.SKIP_REMEDIATION)
                || machine.annotations().containsKey(Marks.HOLD_EXPIRED);
        return needless ? Map.of() : Map.of(Names.SKIP_REMEDIATION, Marks.stamp(now));
    }

    /** The annotations to remove, which are only ours. */
    static Map<String, String> releasing(Machine machine) {
        Map<String, String> annotations = new HashMap<>();
        since(machine).ifPresent(ours -> annotations.put(Names.SKIP_REMEDIATION, ""));
        if (machine.annotations().containsKey(Marks.HOLD_EXPIRED)) {
            annotations.put(Marks.HOLD_EXPIRED, "");
        }
        return annotations;
    }
}
