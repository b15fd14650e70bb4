package io.zonewarden.kube;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Stands for election on a Lease, and stands again after losing it: a replica that is not leader still admits. */
final class Leadership {
    private static final Logger LOG = Logger.getLogger(Leadership.class);
    private static final String LEASE = "zonewarden-leader";
    private static final Duration RETRY = Duration.ofSeconds(2);

    private final Thread candidate;
    private volatile boolean leader;

    Leadership(Supplier<KubernetesClient> client, Supplier<String> namespace, Runnable onElected) {
        candidate = Threads.essential("leader-election", () -> {
            String identity = System.getenv().getOrDefault("HOSTNAME", "zonewarden") + "_" + UUID.randomUUID();
            while (!Thread.currentThread().isInterrupted()) {
                serveTerm(client.get(), new LeaseLock(namespace.get(), LEASE, identity), onElected);
                Threads.sleep(RETRY.toMillis());
            }
        });
    }

    boolean isLeader() {
        return leader;
    }

    void start() {
        candidate.start();
    }

    /** Releases the Lease, so that the next leader need not wait for it to expire. */
    void stop() {
        leader = false;
        candidate.interrupt();
        try {
            candidate.join(RETRY.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void serveTerm(KubernetesClient client, LeaseLock lease, Runnable onElected) {
        Runnable elected = () -> {
            leader = true;
            LOG.info("elected leader");
            onElected.run();
        };
        try {
            client.leaderElector()
                    .withConfig(new LeaderElectionConfigBuilder()
                            .withName(LEASE)
                            .withLock(lease)
                            .withLeaseDuration(Duration.ofSeconds(15))
                            .withRenewDeadline(Duration.ofSeconds(10))
                            .withRetryPeriod(RETRY)
                            .withReleaseOnCancel(true)
                            .withLeaderCallbacks(new LeaderCallbacks(elected, () -> leader = false, other -> {}))
                            .build())
                    .build()
                    .run();
        } catch (RuntimeException e) {
            LOG.warnf("leader election failed, retrying: %s", e.getMessage());
        } finally {
            leader = false;
        }
    }
}
