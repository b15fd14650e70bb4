package io.zonewarden.platform.controller;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.zonewarden.platform.kube.Threads;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Stands for election on a Lease, and stands again after losing it: a replica that is not leader still admits. */
final class Leadership {
    private static final Logger LOG = Logger.getLogger(Leadership.class);
    static final Duration RETRY = Duration.ofSeconds(2);

    /** A leader that has not renewed for this long stops acting, well before another replica may take the Lease. */
    private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);

    private final Duration retry;
    private final Thread candidate;

    /** Null unless this replica has been elected. */
    private volatile @Nullable ObservedLeaseLock held;

    /** @param retry how often it renews the Lease, or tries to take it */
    Leadership(
            Supplier<KubernetesClient> client,
            Supplier<String> namespace,
            Duration retry,
            LongSupplier nanoTime,
            Runnable onElected,
            Runnable onEnded) {
        this.retry = retry;
        candidate = Threads.essential("leader-election", () -> {
            String identity = System.getenv().getOrDefault("HOSTNAME", "zonewarden") + "_" + UUID.randomUUID();
            // Work was dropped while the renewal was overdue, so a leader that keeps the Lease starts afresh.
            Consumer<Duration> resume = gap -> {
                if (held != null && gap.compareTo(RENEW_DEADLINE) >= 0) {
                    onElected.run();
                }
            };
            while (!Thread.currentThread().isInterrupted()) {
                serveTerm(
                        client.get(),
                        new ObservedLeaseLock(namespace.get(), LeaderLease.NAME, identity, nanoTime, resume),
                        onElected);
                onEnded.run();
                Threads.sleep(retry.toMillis());
            }
        });
    }

    boolean isLeader() {
        // fabric8 ends a term only after its last request has timed out, and not at all while the process is frozen.
        ObservedLeaseLock lease = held;
        return lease != null && lease.sinceRenewal().compareTo(RENEW_DEADLINE) < 0;
    }

    void start() {
        candidate.start();
    }

    /** Releases the Lease, so that the next leader need not wait for it to expire. */
    void stop() {
        held = null;
        candidate.interrupt();
        try {
            candidate.join(RETRY.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void serveTerm(KubernetesClient client, ObservedLeaseLock lease, Runnable onElected) {
        Runnable elected = () -> {
            held = lease;
            LOG.info("elected leader");
            onElected.run();
        };
        try {
            client.leaderElector()
                    .withConfig(new LeaderElectionConfigBuilder()
                            .withName(LeaderLease.NAME)
                            .withLock(lease)
                            .withLeaseDuration(Duration.ofSeconds(15))
                            .withRenewDeadline(RENEW_DEADLINE)
                            .withRetryPeriod(retry)
                            .withReleaseOnCancel(true)
                            .withLeaderCallbacks(new LeaderCallbacks(elected, () -> held = null, other -> {}))
                            .build())
                    .build()
                    .run();
        } catch (RuntimeException e) {
            LOG.warnf("leader election failed, retrying: %s", e.getMessage());
        } finally {
            held = null;
        }
    }
}
