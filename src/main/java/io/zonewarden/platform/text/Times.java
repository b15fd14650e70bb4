package io.zonewarden.platform.text;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads every time that the API server accepts as a {@code date-time}, which is more than RFC 3339 allows. */
public final class Times {
    /** It takes any character before the fraction, any offset of four digits, and anything after a second T. */
    private static final Pattern DATE_TIME = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)T(\\d\\d:\\d\\d:\\d\\d)(?:[^T\\n](\\d{1,9})\\d*)?(?:Z|([+-])(\\d\\d):(\\d\\d))(?:T(?s:.*))?",
            Pattern.CASE_INSENSITIVE);

    private Times() {}

    public static Optional<Instant> parse(String text) {
        Matcher parts = DATE_TIME.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        try {
            LocalTime time = LocalTime.parse(parts.group(2) + (parts.group(3) == null ? "" : "." + parts.group(3)));
            Instant asUtc = LocalDate.parse(parts.group(1)).atTime(time).toInstant(ZoneOffset.UTC);
            return Optional.of(asUtc.minus(offset(parts)));
        } catch (DateTimeParseException noSuchDayOrHour) {
            return Optional.empty();
        }
    }

    private static Duration offset(Matcher parts) {
        if (parts.group(4) == null) {
            return Duration.ZERO;
        }
        Duration size =
                Duration.ofHours(Integer.parseInt(parts.group(5))).plusMinutes(Integer.parseInt(parts.group(6)));
        return parts.group(4).equals("-") ? size.negated() : size;
    }
}
