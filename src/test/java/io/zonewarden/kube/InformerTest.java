package io.zonewarden.kube;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class InformerTest {
    @Test
    void aWatchEndsBeforeAFreshViewGoesStale() {
        for (int seconds = 0; seconds < 24; seconds++) {
            Duration lag = Duration.ofSeconds(seconds);
            assertThat(lag.plus(Informer.watchLength(lag))).isLessThan(Informer.MAX_LAG);
        }
    }

    @Test
    void oneLongWatchFollowsAnotherInSteadyState() {
        Duration first = Informer.watchLength(Duration.ZERO);

        assertThat(Informer.watchLength(first.plusMillis(500))).isEqualTo(first).hasSeconds(10);
    }
}
