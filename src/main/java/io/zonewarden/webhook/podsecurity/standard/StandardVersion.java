package io.zonewarden.webhook.podsecurity.standard;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The standards as of Kubernetes 1.{@code minor}. A version that we do not know yet behaves as the latest. */
public record StandardVersion(long minor) {
    public static final StandardVersion LATEST = new StandardVersion(Long.MAX_VALUE);

    private static final Pattern NUMBERED = Pattern.compile("v1\\.(0|[1-9]\\d{0,17})");

    /** Exactly as a namespace's label must spell it: latest, or v1.34. */
    public static Optional<StandardVersion> parse(String text) {
        Matcher numbered = NUMBERED.matcher(text);
        if (numbered.matches()) {
            return Optional.of(new StandardVersion(Long.parseLong(numbered.group(1))));
        }
        return text.equals("latest") ? Optional.of(LATEST) : Optional.empty();
    }

    /** The older of the two. */
    public StandardVersion atMost(StandardVersion other) {
        return minor <= other.minor ? this : other;
    }

    boolean atLeast(int otherMinor) {
        return minor >= otherMinor;
    }

    @Override
    public String toString() {
        return minor == LATEST.minor ? "latest" : "v1." + minor;
    }
}
