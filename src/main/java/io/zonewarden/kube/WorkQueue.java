package io.zonewarden.kube;

import io.zonewarden.json.Key;
import io.zonewarden.text.Text;
import java.time.Duration;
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
import org.jboss.logging.Logger;

/** The one queue of all reconcilers: it de-duplicates, runs a key once at a time, and backs off per key. */
final class WorkQueue {
    private static final Logger LOG = Logger.getLogger(WorkQueue.class);
    private static final Duration FIRST_RETRY = Duration.ofMillis(100);
    private static final int MAX_DOUBLINGS = 9;

    private record Item(Reconciler reconciler, Key key) {}

    private final ScheduledThreadPoolExecutor workers;
    private final BooleanSupplier active;
    private final ReconcileMetrics metrics;
    private final Set<Item> wanted = new HashSet<>();
    private final Set<Item> gathering = new HashSet<>();
    private final Set<Item> running = new HashSet<>();
    private final Map<Item, Integer> failures = new HashMap<>();
    private final Map<Item, Future<?>> timers = new HashMap<>();

    /** @param active work is dropped while this is false; the next full reconciliation makes up for it */
    WorkQueue(int threads, BooleanSupplier active, ReconcileMetrics metrics) {
        this.workers = new ScheduledThreadPoolExecutor(
                threads, Threads.daemons("reconciler"), new ThreadPoolExecutor.DiscardPolicy());
        this.workers.setRemoveOnCancelPolicy(true);
        this.active = active;
        this.metrics = metrics;
    }

    void add(Reconciler reconciler, Key key) {
        if (active.getAsBoolean()) {
            add(new Item(reconciler, key));
        }
    }

    /** Adds the key after a delay. Further calls meanwhile change nothing, so a stream of them cannot put it off. */
    @SuppressWarnings("FutureReturnValueIgnored")
    synchronized void addAfter(Reconciler reconciler, Key key, Duration delay) {
        Item item = new Item(reconciler, key);
        if (active.getAsBoolean() && gathering.add(item)) {
            workers.schedule(() -> addGathered(item), delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    void stop() {
        workers.shutdownNow();
    }

    private synchronized void add(Item item) {
        if (wanted.add(item) && !running.contains(item)) {
            workers.execute(() -> run(item));
        }
    }

    private synchronized void addGathered(Item item) {
        gathering.remove(item);
        add(item);
    }

    private void run(Item item) {
        begin(item);
        Optional<Duration> again = Optional.empty();
        boolean failed = false;
        try {
            if (active.getAsBoolean()) {
                Reconciler.Result result = item.reconciler().reconcile(item.key());
                metrics.reconciled(item.reconciler(), item.key(), result.wrote() ? "updated" : "unchanged");
                again = result.recheck();
            }
        } catch (RuntimeException e) {
            failed = true;
            report(item, e);
        } finally {
            end(item, failed, again);
        }
    }

    private void report(Item item, RuntimeException failure) {
        boolean conflict = failure instanceof ApiException refusal && refusal.isConflict();
        metrics.reconciled(item.reconciler(), item.key(), conflict ? "conflict" : "error");
        String message = Text.printable(
                item.reconciler().name() + " could not reconcile " + item.key() + ": " + failure.getMessage());
        LOG.log(
                conflict ? Logger.Level.DEBUG : Logger.Level.WARN,
                message,
                failure instanceof ApiException ? null : failure);
    }

    private synchronized void begin(Item item) {
        wanted.remove(item);
        running.add(item);
        Future<?> timer = timers.remove(item);
        if (timer != null) {
            timer.cancel(false);
        }
    }

    private synchronized void end(Item item, boolean failed, Optional<Duration> recheck) {
        running.remove(item);
        Optional<Duration> delay = recheck;
        if (failed) {
            int doublings = Math.min(failures.merge(item, 1, Integer::sum) - 1, MAX_DOUBLINGS);
            delay = Optional.of(FIRST_RETRY.multipliedBy(1L << doublings));
        } else {
            failures.remove(item);
        }
        if (wanted.contains(item)) {
            workers.execute(() -> run(item));
        } else if (delay.isPresent()) {
            timers.put(item, workers.schedule(() -> add(item), delay.get().toMillis(), TimeUnit.MILLISECONDS));
        }
    }
}
