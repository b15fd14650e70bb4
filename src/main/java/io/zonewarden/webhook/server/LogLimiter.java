package io.zonewarden.webhook.server;

import java.time.Duration;
import java.util.OptionalLong;

/** Allows so many log lines in each period, and counts the rest. */
final class LogLimiter {
    static final Duration PERIOD = Duration.ofSeconds(10);

    private final int linesPerPeriod;
    private long periodStart;
    private int lines;
    private long suppressed;

    LogLimiter(int linesPerPeriod) {
        this.linesPerPeriod = linesPerPeriod;
    }

    /** Empty if this line is to be left out; otherwise how many were left out before it. */
    synchronized OptionalLong tryLog(long nowNanos) {
        if (lines == 0 || nowNanos - periodStart >= PERIOD.toNanos()) {
            periodStart = nowNanos;
            lines = 0;
        }
        if (lines == linesPerPeriod) {
            suppressed++;
            return OptionalLong.empty();
        }
        lines++;
        long before = suppressed;
        suppressed = 0;
        return OptionalLong.of(before);
    }
}
