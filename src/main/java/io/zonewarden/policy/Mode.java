package io.zonewarden.policy;

import io.zonewarden.config.Environment;
import java.util.Arrays;
import java.util.Optional;

/** What placement does with its decisions. */
public enum Mode {
    ASSIGN,
    /** Decide and report; change and deny nothing. */
    AUDIT,
    OFF;

    public static final String CHOICES = "use Assign, Audit or Off";

    public static Optional<Mode> parse(String text) {
        return Arrays.stream(values())
                .filter(mode -> mode.name().equalsIgnoreCase(text.strip()))
                .findFirst();
    }

    /** The mode where neither a policy nor a Machine names one. */
    public static Mode defaultIn(Environment environment) {
        return environment
                .parsed("ZONEWARDEN_PLACEMENT_MODE", CHOICES, Mode::parse)
                .orElse(ASSIGN);
    }
}
