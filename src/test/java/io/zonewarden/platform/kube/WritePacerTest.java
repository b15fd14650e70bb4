package io.zonewarden.platform.kube;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WritePacerTest {
    private static final long MILLISECOND = 1_000_000;

    @Test
    void writesTakeTurnsAndIdleTimeEarnsNoBurst() {
        WritePacer pacer = new WritePacer(100);
        long now = System.nanoTime();

        for (long at : List.of(now, now + 60_000 * MILLISECOND)) {
            assertThat(Stream.generate(() -> pacer.takeTurn(at) / MILLISECOND).limit(3))
                    .containsExactly(0L, 10L, 20L);
        }
    }
}
