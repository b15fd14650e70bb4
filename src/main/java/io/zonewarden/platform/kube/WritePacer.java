package io.zonewarden.platform.kube;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Spaces writes evenly, in the order in which they were asked for. */
public final class WritePacer {
    private final AtomicLong nextTurnNanos = new AtomicLong(System.nanoTime());
    private final long intervalNanos;

    public WritePacer(int perSecond) {
        intervalNanos = TimeUnit.SECONDS.toNanos(1) / perSecond;
    }

    void awaitTurn() {
        Threads.sleep(TimeUnit.NANOSECONDS.toMillis(takeTurn(System.nanoTime())));
    }

    /** Returns how long to wait. Idle time earns no burst. */
    long takeTurn(long nowNanos) {
        return nextTurnNanos.updateAndGet(next -> Math.max(next, nowNanos) + intervalNanos) - intervalNanos - nowNanos;
    }
}
