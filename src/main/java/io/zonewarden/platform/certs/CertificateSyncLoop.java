package io.zonewarden.platform.certs;

import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Threads;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Runs a sync when woken, and once a minute. It has its own thread, because a sync waits for the API server. */
final class CertificateSyncLoop {
    private static final Duration RESYNC_PERIOD = Duration.ofMinutes(1);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(2);
    /** Limits our rate of writes if another program keeps changing the caBundle back. */
    private static final Duration MIN_INTERVAL = Duration.ofMillis(500);

    private final Semaphore wakeUps = new Semaphore(0);
    private final BooleanSupplier sync;
    private final CertificateStatus status;

    /** @param sync returns whether it wants to run again soon */
    CertificateSyncLoop(BooleanSupplier sync, CertificateStatus status) {
        this.sync = sync;
        this.status = status;
    }

    void start() {
        Threads.essential("certificates", this::run).start();
    }

    void wake() {
        wakeUps.release();
    }

    private void run() {
        try {
            while (true) {
                wakeUps.drainPermits();
                Duration pause = attempt();
                Thread.sleep(MIN_INTERVAL.toMillis());
                wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Duration attempt() {
        try {
            boolean unfinished = sync.getAsBoolean();
            status.current();
            return unfinished ? RETRY_DELAY : RESYNC_PERIOD;
        } catch (RuntimeException e) {
            if (e instanceof ApiException refusal && refusal.isConflict()) {
                return Duration.ZERO;
            }
            status.failed(e);
            return RETRY_DELAY;
        }
    }
}
