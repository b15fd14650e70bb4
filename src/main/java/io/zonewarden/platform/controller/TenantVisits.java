package io.zonewarden.platform.controller;

import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * Runs visits to tenants' API servers, any of which may hang. Namespaces take turns, and a visit that is slow gives up its
 * place to the next, so it costs a thread and delays nobody for long.
 */
public final class TenantVisits implements Visits, AutoCloseable {
    private static final Logger LOG = Logger.getLogger(TenantVisits.class);

    /** Visits that are still prompt use the CPU, so only this many run at once. */
    private static final int PROMPT = 24;

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final int THREADS = 256;
    private static final int THREADS_OF_A_NAMESPACE = 128;

    /** A cluster that took so long last time goes after the others, and only so many of its kind run at once. */
    private static final Duration SLOW = Duration.ofSeconds(10);

    private static final int KNOWN_SLOW = 48;

    private record Visit(Key cluster, Runnable work, boolean knownSlow) {}

    /** By namespace, the one whose turn it is first. */
    private final Map<String, Deque<Visit>> waiting = new LinkedHashMap<>();

    private final Map<Visit, Instant> running = new HashMap<>();
    private final ExecutorService threads = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            10,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Threads.daemons("workload"),
            new ThreadPoolExecutor.DiscardPolicy());
    private final ExpiringMap<Key, Boolean> slow;
    private final InstantSource clock;

    public TenantVisits(InstantSource clock) {
        this.clock = clock;
        this.slow = new ExpiringMap<>(Duration.ofHours(1), clock);
    }

    @Override
    public synchronized void submit(Key cluster, Runnable work) {
        waiting.computeIfAbsent(cluster.namespace(), first -> new ArrayDeque<>())
                .add(new Visit(cluster, work, slow.contains(cluster)));
        startDue();
    }

    /** Call it several times a second, as visits turn slow without any event. */
    public synchronized void startDue() {
        Instant now = clock.instant();
        while (running.size() < THREADS
                && running.values().stream()
                                .filter(began -> began.plus(PATIENCE).isAfter(now))
                                .count()
                        < PROMPT) {
            Visit visit = next(false).or(() -> next(true)).orElse(null);
            if (visit == null) {
                return;
            }
            Deque<Visit> rest =
                    Objects.requireNonNull(waiting.remove(visit.cluster().namespace()));
            rest.remove(visit);
            if (!rest.isEmpty()) {
                waiting.put(visit.cluster().namespace(), rest);
            }
            running.put(visit, now);
            threads.execute(() -> run(visit, now));
        }
    }

    synchronized boolean isIdle() {
        return running.isEmpty();
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private Optional<Visit> next(boolean knownSlow) {
        if (knownSlow && running.keySet().stream().filter(Visit::knownSlow).count() >= KNOWN_SLOW) {
            return Optional.empty();
        }
        for (Map.Entry<String, Deque<Visit>> namespace : waiting.entrySet()) {
            Optional<Visit> first = namespace.getValue().stream()
                    .filter(visit -> visit.knownSlow() == knownSlow)
                    .findFirst();
            if (first.isPresent() && runningIn(namespace.getKey()) < THREADS_OF_A_NAMESPACE) {
                return first;
            }
        }
        return Optional.empty();
    }

    private long runningIn(String namespace) {
        return running.keySet().stream()
                .filter(visit -> visit.cluster().namespace().equals(namespace))
                .count();
    }

    private void run(Visit visit, Instant began) {
        try {
            visit.work().run();
        } catch (RuntimeException | Error e) {
            LOG.errorf(e, "the visit to the workload cluster %s failed", visit.cluster());
        } finally {
            ended(visit, began);
        }
    }

    private synchronized void ended(Visit visit, Instant began) {
        running.remove(visit);
        if (began.plus(SLOW).isBefore(clock.instant())) {
            slow.put(visit.cluster(), true);
        } else {
            slow.remove(visit.cluster());
        }
        startDue();
    }
}
