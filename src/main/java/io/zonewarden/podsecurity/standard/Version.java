package io.zonewarden.podsecurity.standard;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The standards as of Kubernetes 1.{@code minor}. A version that we do not know yet behaves as the latest. */
public record Version(long minor) {
    public static final Version LATEST = new Version(Long.MAX_VALUE);

    private static final Pattern NUMBERED = Pattern.compile("v1\\.(0|[1-9]\\d{0,17})");

    /** Exactly as a namespace's label must spell it: latest, or v1.34. */
    public static Optional<Version> parse(String text) {
        Matcher numbered = NUMBERED.matcher(text);
        if (numbered.matches()) {
            return Optional.of(new Version(Long.parseLong(numbered.group(1))));
        }
        return text.equals("latest") ? Optional.of(LATEST) : Optional.empty();
    }

    /** The older of the two. */
    public Version atMost(Version other) {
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
