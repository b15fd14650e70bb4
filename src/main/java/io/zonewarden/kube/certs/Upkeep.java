package io.zonewarden.kube.certs;

import io.zonewarden.kube.ApiException;
import io.zonewarden.kube.Threads;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Repeats a pass against the API server when woken, and each minute. Has its own thread, since a pass may block. */
final class Upkeep {
    private static final Duration IDLE = Duration.ofMinutes(1);
    private static final Duration SOON = Duration.ofSeconds(2);
    /** Bounds a tug of war with another writer of the caBundle. */
    private static final Duration REST = Duration.ofMillis(500);

    private final Semaphore wakeUps = new Semaphore(0);
    private final BooleanSupplier pass;
    private final CertificateStatus status;

    /** @param pass returns whether it wants to run again soon */
    Upkeep(BooleanSupplier pass, CertificateStatus status) {
        this.pass = pass;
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
                Thread.sleep(REST.toMillis());
                wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Duration attempt() {
        try {
            boolean unfinished = pass.getAsBoolean();
            status.current();
            return unfinished ? SOON : IDLE;
        } catch (RuntimeException e) {
            if (e instanceof ApiException refusal && refusal.isConflict()) {
                return Duration.ZERO;
            }
            status.failed(e);
            return SOON;
        }
    }
}
