package io.zonewarden.platform.controller;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A Lease whose age is the time since this replica saw it change, as in client-go. fabric8 compares its renewTime with
 * our own clock, and so takes the Lease from a live leader whose clock is behind.
 */
final class ObservedLeaseLock extends LeaseLock {
    private static final Logger LOG = Logger.getLogger(Leadership.class);

    private final LongSupplier nanoTime;
    private final Consumer<Duration> onRenewed;
    private String observed = "";
    private long observedNanos;
    private volatile long renewedNanos;
    private boolean failing;

    /** @param onRenewed gets the time for which the Lease had gone without our renewal */
    ObservedLeaseLock(
            String namespace, String name, String identity, LongSupplier nanoTime, Consumer<Duration> onRenewed) {
        super(namespace, name, identity);
        this.nanoTime = nanoTime;
        this.onRenewed = onRenewed;
    }

    /** Measured from the start of our last write, which is before any other replica can have seen it. */
    Duration sinceRenewal() {
        return Duration.ofNanos(nanoTime.getAsLong() - renewedNanos);
    }

    @Override
    public synchronized @Nullable LeaderElectionRecord get(KubernetesClient client) {
        LeaderElectionRecord lease;
        try {
            lease = super.get(client);
            failing = false;
        } catch (KubernetesClientException e) {
            throw logged(e);
        }
        if (lease == null) {
            return null;
        }
        String state = lease.getHolderIdentity() + " " + lease.getRenewTime();
        long now = nanoTime.getAsLong();
        if (!state.equals(observed)) {
            observed = state;
            observedNanos = now;
        }
        return new LeaderElectionRecord(
                lease.getHolderIdentity(),
                lease.getLeaseDuration(),
                lease.getAcquireTime(),
                ZonedDateTime.now(ZoneOffset.UTC).minusNanos(now - observedNanos),
                lease.getLeaderTransitions());
    }

    @Override
    public synchronized void create(KubernetesClient client, LeaderElectionRecord lease) {
        renew(() -> super.create(client, lease));
    }

    @Override
    public synchronized void update(KubernetesClient client, LeaderElectionRecord lease) {
        renew(() -> super.update(client, lease));
    }

    private void renew(Runnable write) {
        long began = nanoTime.getAsLong();
        try {
            write.run();
            Duration gap = sinceRenewal();
            renewedNanos = began;
            onRenewed.accept(gap);
        } catch (KubernetesClientException e) {
            throw e.getCode() == 409 ? e : logged(e);
        }
    }

    /** One line for a run of failures. fabric8's own log, a stack trace every two seconds, is turned off. */
    private KubernetesClientException logged(KubernetesClientException failure) {
        if (!failing) {
            LOG.warnf("leader election failed, retrying: %s", failure.getMessage());
        }
        failing = true;
        return failure;
    }
}
