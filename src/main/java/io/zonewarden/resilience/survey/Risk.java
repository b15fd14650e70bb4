package io.zonewarden.resilience.survey;

import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/**
 * One reason why a Cluster may not live through the loss of a domain. Those of Machines are short enough for a table's cell.
 *
 * @param domain the one whose loss it is about; "" when that is not known
 * @param workload empty for a risk of its Machines
 */
public record Risk(Kind kind, String domain, String loss, String remedy, Optional<Effect> workload) {
    /** Worst first. */
    public enum Kind {
        QUORUM,
        NO_API_SERVER,
        SINGLE_CONTROL_PLANE,
        POOL_IN_ONE_DOMAIN,
        NO_ROOM,
        ZONAL_VOLUME,
        LOCAL_VOLUME,
        NODE_SELECTOR,
        ANTI_AFFINITY,
        POD_AFFINITY,
        MIN_DOMAINS,
        HARD_SPREAD,
        NO_ROOM_FOR_PODS,
        NO_CONTROLLER,
        TOLERATION,
        WORKLOAD_IN_ONE_DOMAIN,
        MAJORITY_IN_ONE_DOMAIN,
        SINGLE_REPLICA,
        UNKNOWN_DOMAINS,
        MISSING_MACHINES,
        WORKLOADS_UNREAD,
        /** It would hang a drain, and costs nothing in an outage. */
        BLOCKING_BUDGET;

        /** As JSON output and the metric name it. */
        public String id() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }

        public Survey.Verdict verdict() {
            if (this == BLOCKING_BUDGET) {
                return Survey.Verdict.YES;
            }
            return compareTo(UNKNOWN_DOMAINS) >= 0 ? Survey.Verdict.UNKNOWN : Survey.Verdict.NO;
        }
    }

    /**
     * What the loss does to a workload.
     *
     * @param essential everything needs it, as cluster DNS or an ingress
     * @param down none of its pods serves, or too few for its quorum
     * @param recovers it becomes whole again without the domain
     * @param lasts for how long, as a clause
     */
    public record Effect(String name, boolean essential, boolean down, boolean recovers, String lasts) {}

    /** Essential workloads lead the others, and then those that stay down. */
    public static final Comparator<Risk> WORST_FIRST = Comparator.comparing(
                    (Risk risk) -> risk.kind().verdict())
            .thenComparing(risk -> risk.workload()
                    .map(effect ->
                            1 + (effect.essential() ? 0 : 4) + (effect.down() ? 0 : 2) + (effect.recovers() ? 1 : 0))
                    .orElse(0))
            .thenComparing(Risk::kind);

    Risk(Kind kind, String domain, String loss, String remedy) {
        this(kind, domain, loss, remedy, Optional.empty());
    }
}
