package io.zonewarden.cli.withdraw;

import io.zonewarden.platform.json.Key;
import java.util.List;

/**
 * What a withdrawal did, or in a dry run would do.
 *
 * @param consequences what Cluster API and the user's workloads do next, in whole sentences
 * @param failures what is left, and why
 */
public record WithdrawalReport(List<Change> changes, List<String> consequences, List<String> failures) {
    /** All that is done to one object. */
    public record Change(String kind, Key key, List<String> actions) {}
}
