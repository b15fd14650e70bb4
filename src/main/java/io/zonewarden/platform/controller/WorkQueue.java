package io.zonewarden.platform.controller;

import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** One reconciler's queue: it de-duplicates, runs a key once at a time, and backs off per key. */
final class WorkQueue {
    private static final Logger LOG = Logger.getLogger(WorkQueue.class);
    private static final Duration FIRST_RETRY = Duration.ofMillis(100);
    private static final int MAX_DOUBLINGS = 9;

    private final Reconciler reconciler;
    private final ScheduledThreadPoolExecutor workers;
    private final BooleanSupplier active;
    private final ReconcileMetrics metrics;
    private final Set<Key> wanted = new HashSet<>();
    private final Set<Key> gathering = new HashSet<>();
    private final Set<Key> running = new HashSet<>();
    private final Map<Key, Integer> failures = new HashMap<>();
    private final Map<Key, Future<?>> timers = new HashMap<>();

    /** @param active work is dropped while this is false; the next full reconciliation makes up for it */
    WorkQueue(Reconciler reconciler, BooleanSupplier active, MeterRegistry registry) {
        this.reconciler = reconciler;
        this.workers = new ScheduledThreadPoolExecutor(
                reconciler.workers(), Threads.daemons(reconciler.name()), new ThreadPoolExecutor.DiscardPolicy());
        this.workers.setRemoveOnCancelPolicy(true);
        this.active = active;
        this.metrics = new ReconcileMetrics(registry, reconciler.name());
    }

    Reconciler reconciler() {
        return reconciler;
    }

    /** Keys that wait for a worker. */
    synchronized int depth() {
        return wanted.size();
    }

    /** Whether more keys wait than its workers could take at once. */
    boolean isBehind() {
        return depth() > reconciler.workers();
    }

    /** Queues a full reconciliation. */
    void addAll(Collection<Key> keys) {
        Set<String> namespaces = keys.stream().map(Key::namespace).collect(Collectors.toSet());
        metrics.keepOnly(namespaces);
        if (active.getAsBoolean()) {
            keys.forEach(this::want);
            metrics.fullyReconciled(namespaces);
        }
    }

    void add(Key key) {
        if (active.getAsBoolean()) {
            want(key);
        }
    }

    /** Adds the key after a delay. Further calls meanwhile change nothing, so a stream of them cannot put it off. */
    @SuppressWarnings("FutureReturnValueIgnored")
    synchronized void addAfter(Key key, Duration delay) {
        if (active.getAsBoolean() && gathering.add(key)) {
            workers.schedule(() -> addGathered(key), delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    void stop() {
        workers.shutdownNow();
    }

    private synchronized void want(Key key) {
        if (wanted.add(key) && !running.contains(key)) {
            workers.execute(() -> run(key));
        }
    }

    private synchronized void addGathered(Key key) {
        gathering.remove(key);
        want(key);
    }

    private void run(Key key) {
        begin(key);
        Optional<Duration> again = Optional.empty();
        boolean failed = false;
        try {
            if (active.getAsBoolean()) {
                Reconciler.Result result = reconciler.reconcile(key);
                metrics.reconciled(key, result.wrote() ? "updated" : "unchanged");
                again = result.recheck();
            }
        } catch (RuntimeException | Error e) {
            // The executor would swallow an Error.
            failed = true;
            report(key, e);
        } finally {
            end(key, failed, again);
            // The leadership may have ended while this key ran, after the reconciler was told.
            if (!active.getAsBoolean()) {
                reconciler.leadershipEnded();
            }
        }
    }

    private void report(Key key, Throwable failure) {
        boolean conflict = failure instanceof ApiException refusal && refusal.isConflict();
        metrics.reconciled(key, conflict ? "conflict" : "error");
        String message = Text.printable(reconciler.name() + " could not reconcile " + key + ": "
                + (failure instanceof ApiException ? failure.getMessage() : failure));
        LOG.log(
                conflict ? Logger.Level.DEBUG : Logger.Level.WARN,
                message,
                failure instanceof ApiException ? null : failure);
    }

    private synchronized void begin(Key key) {
        wanted.remove(key);
        running.add(key);
        Future<?> timer = timers.remove(key);
        if (timer != null) {
            timer.cancel(false);
        }
    }

    private synchronized void end(Key key, boolean failed, Optional<Duration> recheck) {
        running.remove(key);
        Optional<Duration> delay = recheck;
        if (failed) {
            int doublings = Math.min(failures.merge(key, 1, Integer::sum) - 1, MAX_DOUBLINGS);
            delay = Optional.of(FIRST_RETRY.multipliedBy(1L << doublings));
        } else {
            failures.remove(key);
        }
        if (wanted.contains(key)) {
            workers.execute(() -> run(key));
        } else if (delay.isPresent()) {
            timers.put(key, workers.schedule(() -> want(key), delay.get().toMillis(), TimeUnit.MILLISECONDS));
        }
    }
}
