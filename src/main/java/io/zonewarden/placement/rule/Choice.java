package io.zonewarden.placement.rule;

/** What the rule makes of one new Machine. */
public sealed interface Choice {
    /** One line, for a person. */
    String reason();

    record Placed(String domain, String reason) implements Choice {}

    /** The Cluster offers no domain for it; it is admitted without one. */
    record Unplaced(String reason) implements Choice {}

    /** The policy's cordons and caps leave no domain. */
    record Refused(String reason) implements Choice {}
}
