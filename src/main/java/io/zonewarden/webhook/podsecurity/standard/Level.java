package io.zonewarden.webhook.podsecurity.standard;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** A profile of the Pod Security Standards, from the most permissive to the strictest. */
public enum Level {
    PRIVILEGED,
    BASELINE,
    RESTRICTED;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** Exactly as a namespace's label must spell it. */
    public static Optional<Level> parse(String text) {
        return Arrays.stream(values()).filter(level -> level.label.equals(text)).findFirst();
    }

    public boolean stricterThan(Level other) {
        return compareTo(other) > 0;
    }

    @Override
    public String toString() {
        return label;
    }
}
