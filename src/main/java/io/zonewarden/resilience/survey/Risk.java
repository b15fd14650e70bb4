package io.zonewarden.resilience.survey;

/**
 * One reason why a Cluster may not live through the loss of a domain. Its texts are short enough for a table's cell.
 *
 * @param domain the one whose loss it is about; "" when that is not known
 */
public record Risk(Kind kind, String domain, String loss, String remedy) {
    /** Worst first. */
    public enum Kind {
        QUORUM("quorum"),
        SINGLE_CONTROL_PLANE("single-control-plane"),
        POOL_IN_ONE_DOMAIN("pool-in-one-domain"),
        NO_ROOM("no-room"),
        UNKNOWN_DOMAINS("unknown-domains");

        private final String id;

        Kind(String id) {
            this.id = id;
        }

        /** As JSON output and the metric name it. */
        public String id() {
            return id;
        }
    }
}
