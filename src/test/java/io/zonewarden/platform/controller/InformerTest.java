package io.zonewarden.platform.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.config.Environment;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InformerTest {
    private static final Duration USUAL =
            CacheTimings.in(new Environment(Map.of())).watch();

    @Test
    void aWatchEndsBeforeAFreshViewGoesStale() {
        for (int seconds = 0; seconds < 24; seconds++) {
            Duration lag = Duration.ofSeconds(seconds);
            assertThat(lag.plus(Informer.watchLength(USUAL, lag))).isLessThan(Informer.MAX_LAG);
        }
    }

    @Test
    void oneLongWatchFollowsAnotherInSteadyState() {
        Duration first = Informer.watchLength(USUAL, Duration.ZERO);

        assertThat(Informer.watchLength(USUAL, first.plusMillis(500)))
                .isEqualTo(first)
                .hasSeconds(10);
    }
}
