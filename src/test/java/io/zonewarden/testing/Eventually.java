package io.zonewarden.testing;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waiting for a state. The limit is generous, since it only bounds a failing test. */
public final class Eventually {
    private static final Duration LIMIT = Duration.ofMinutes(2);
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private Eventually() {}

    /** It asks less and less often, since a look may start a program, and take a core from what is awaited. */
    public static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .atMost(LIMIT)
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval((count, previous) ->
                        Collections.min(List.of(SHORTEST_PAUSE.multipliedBy(count), LONGEST_PAUSE)))
                .untilAsserted(assertion);
    }
}
