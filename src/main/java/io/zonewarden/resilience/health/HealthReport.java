package io.zonewarden.resilience.health;

import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The result of the check for sufficient nodes. It holds no time, so it changes only when the Cluster does.
 *
 * @param workers empty, like the domains, when the Nodes are unknown
 */
public record HealthReport(
        HealthReason reason,
        String detail,
        Optional<Counts> workers,
        SortedMap<String, Counts> domains,
        List<Fault> faults) {

    /** A domain desires the Machines that it has and that are not being deleted. */
    public record Counts(int desired, int registered, int available) {}

    /** A worker that is not available. Its domain may be "". */
    public record Fault(String machine, String domain, String trouble) {}

    static HealthReport uncounted(HealthReason reason, String detail) {
        return new HealthReport(reason, detail, Optional.empty(), new TreeMap<>(), List.of());
    }

    public HealthState state() {
        return reason.state();
    }
}
