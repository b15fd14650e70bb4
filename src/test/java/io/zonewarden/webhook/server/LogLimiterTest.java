package io.zonewarden.webhook.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogLimiterTest {
    @Test
    void theFirstLineOfTheNextPeriodTellsHowManyWereLeftOut() {
        LogLimiter limiter = new LogLimiter(2);
        long period = LogLimiter.PERIOD.toNanos();

        assertThat(limiter.tryLog(0)).hasValue(0);
        assertThat(limiter.tryLog(1)).hasValue(0);
        assertThat(limiter.tryLog(2)).isEmpty();
        assertThat(limiter.tryLog(period - 1)).isEmpty();
        assertThat(limiter.tryLog(period)).hasValue(2);
        assertThat(limiter.tryLog(period + 1)).hasValue(0);
    }
}
