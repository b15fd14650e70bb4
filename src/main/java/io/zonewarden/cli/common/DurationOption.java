package io.zonewarden.cli.common;

import io.zonewarden.platform.text.Durations;
import java.time.Duration;

/** Reads an option's duration. */
public final class DurationOption {
    private DurationOption() {}

    public static Duration parse(String option, String text) {
        return Durations.parse(text)
                .filter(length -> length.toSeconds() > 0)
                .orElseThrow(() -> new CommandFailure(option + ": \"" + text
                        + "\" is not a duration of a second or more; write 90m, 4h or, for days, 48h"));
    }
}
