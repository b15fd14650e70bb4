package io.zonewarden.webhook.podsecurity.standard;

import java.util.List;

/**
 * One failed check. Its reason and detail are Kubernetes' own words.
 *
 * @param fixes never empty; together they make the check pass
 */
public record Violation(Check check, String reason, String detail, List<Fix> fixes) {
    /** The reason and the detail, as one item of Kubernetes' message. */
    public String summary() {
        return reason + " (" + detail + ")";
    }
}
