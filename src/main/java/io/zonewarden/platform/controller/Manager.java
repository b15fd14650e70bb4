package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.platform.kube.WritePacer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/**
 * Runs everything that follows the cluster: informers on every replica, reconcilers on the leader. Capabilities
 * register with it at start-up. The demo never starts it.
 */
public class Manager {

    private static final Logger LOG = Logger.getLogger(Manager.class);

    /** For all reconcilers together. The ledger and the Lease do not wait for them. */
    private static final int WRITES_PER_SECOND = 300;

    private final Supplier<KubernetesClient> client;
    private final Optional<String> configuredNamespace;
    private final Duration resyncPeriod;
    private final CacheTimings timings;
    private final MeterRegistry registry;
    private final KubeApi api;
    private final Leadership leadership;

    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Threads.daemons("timer"), new ThreadPoolExecutor.DiscardPolicy());
    private final Set<Informer> required = new CopyOnWriteArraySet<>();
    private final Map<String, List<Informer>> informersByKind = new ConcurrentHashMap<>();
    private final Map<String, WorkQueue> queues = new ConcurrentHashMap<>();
    private volatile boolean started;
    private volatile boolean resyncOwed;

    public Manager(
            Supplier<KubernetesClient> client,
            Optional<String> namespace,
            Duration resyncPeriod,
            CacheTimings timings,
            MeterRegistry registry) {
        this.timings = timings;
        this.client = client;
        this.configuredNamespace = namespace;
        this.resyncPeriod = resyncPeriod;
        this.registry = registry;
        this.api = new KubeApi(client)
                .readingWith(Json.FORGETFUL::createParser)
                .pacedBy(new WritePacer(WRITES_PER_SECOND));
        this.leadership = new Leadership(
                client,
                this::namespace,
                Leadership.RETRY,
                System::nanoTime,
                () -> resyncOwed = true,
                this::leadershipEnded);

        Gauge.builder("zonewarden.leader", () -> leadership.isLeader() ? 1 : 0)
                .description("1 on the replica that runs the reconcilers")
                .register(registry);
    }

    public KubeApi api() {
        return api;
    }

    /** The namespace of our leases, ledger and certificates. */
    public String namespace() {
        return configuredNamespace.orElseGet(
                () -> Objects.requireNonNullElse(client.get().getNamespace(), "default"));
    }

    /** Keeps the cache current. Readiness and the reconcilers wait for it. */
    public <T> Cache<T> inform(List<Resource> versions, Selection selection, Cache<T> cache) {
        required.add(informerFor(versions, selection, cache));
        return cache;
    }

    /** The same with nothing waiting for it, for a kind that we may not be allowed to read. */
    public <T> Cache<T> informOptionally(List<Resource> versions, Selection selection, Cache<T> cache) {
        informerFor(versions, selection, cache);
        return cache;
    }

    /** Stops filling a cache that was added after the start. */
    public synchronized void forget(Cache<?> cache) {
        Informer informer =
                informers().filter(any -> any.feeds(cache)).findFirst().orElseThrow();
        informer.stop();
        informersByKind.computeIfPresent(informer.name(), (kind, informers) -> {
            informers.remove(informer);
            if (informers.isEmpty()) {
                Stream.of("zonewarden.cache.stale", "zonewarden.malformed.objects")
                        .flatMap(name -> registry.find(name).tag("resource", kind).meters().stream())
                        .forEach(registry::remove);
            }
            return informers.isEmpty() ? null : informers;
        });
    }

    /** Puts an object in the caches of its kind, for a manager that is never started. */
    public void fill(JsonNode object) {
        String plural = Json.text(object, "kind").toLowerCase(Locale.ROOT).replaceFirst("y$", "ie") + "s";
        informers()
                .filter(informer -> (informer.name() + ".").startsWith(plural + "."))
                .forEach(informer -> informer.store(object));
    }

    /** Gives the reconciler a queue of its own, which its watches feed. */
    public void register(Reconciler reconciler) {
        WorkQueue queue = queueOf(reconciler);
        reconciler.watch(key -> enqueue(reconciler, key));
        Gauge.builder("zonewarden.workqueue.depth", queue::depth)
                .description("Keys that wait for one of a reconciler's workers")
                .tag("reconciler", reconciler.name())
                .register(registry);
    }

    /** Asks for a reconciliation soon, as one of its watches would. Cheap, and a no-op on replicas that do not lead. */
    public void enqueue(Reconciler reconciler, Key key) {
        if (reconciler.debounce().isZero()) {
            queueOf(reconciler).add(key);
        } else {
            queueOf(reconciler).addAfter(key, reconciler.debounce());
        }
    }

    /** Repeats short work on every replica, once the manager has started. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void every(Duration period, Runnable work) {
        Runnable guarded = () -> {
            try {
                if (started) {
                    work.run();
                }
            } catch (RuntimeException | Error e) {
                // The executor would swallow it, and never run the work again.
                LOG.error("periodic work failed", e);
            }
        };
        timer.scheduleWithFixedDelay(guarded, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Whether this replica leads, and has read its caches. */
    public boolean reconciling() {
        return leadership.isLeader() && synced();
    }

    /** Whether urgent work waits for a worker. */
    public boolean isBehind() {
        return queues.values().stream().anyMatch(queue -> queue.reconciler().urgent() && queue.isBehind());
    }

    /** The kinds that readiness waits for. */
    List<String> awaited() {
        return required.stream()
                .filter(informer -> started && informer.holdsUpReadiness())
                .map(Informer::name)
                .toList();
    }

    public synchronized void start() {
        started = true;
        informers().forEach(Informer::start);
        leadership.start();
        every(resyncPeriod, () -> resyncOwed = true);
        every(Duration.ofMillis(200), this::resyncIfOwed);
    }

    public void stop() {
        timer.shutdownNow();
        queues.values().forEach(WorkQueue::stop);
        leadership.stop();
        informers().forEach(Informer::stop);
    }

    /** Caches that are added before the start share one watch of their kind. */
    private synchronized Informer informerFor(List<Resource> versions, Selection selection, Cache<?> cache) {
        Informer informer = informers()
                .filter(other -> !started && other.follows(versions, selection))
                .findFirst()
                .orElse(null);
        if (informer == null) {
            informer = new Informer(api, versions, selection, timings);
            informersByKind.computeIfAbsent(informer.name(), this::measure).add(informer);
        }
        informer.feed(cache);
        if (started) {
            informer.start();
        }
        return informer;
    }

    private WorkQueue queueOf(Reconciler reconciler) {
        return queues.computeIfAbsent(
                reconciler.name(), name -> new WorkQueue(reconciler, this::reconciling, registry));
    }

    private void leadershipEnded() {
        queues.values().forEach(queue -> queue.reconciler().leadershipEnded());
    }

    private boolean synced() {
        return required.stream().allMatch(Informer::synced);
    }

    private Stream<Informer> informers() {
        return informersByKind.values().stream().flatMap(List::stream);
    }

    private void resyncIfOwed() {
        if (!resyncOwed || !synced()) {
            return;
        }
        resyncOwed = false;
        for (WorkQueue queue : queues.values()) {
            try {
                queue.addAll(queue.reconciler().keys());
            } catch (RuntimeException | Error e) {
                LOG.errorf(
                        e, "%s misses a full reconciliation", queue.reconciler().name());
            }
        }
    }

    private List<Informer> measure(String kind) {
        List<Informer> informers = new CopyOnWriteArrayList<>();
        Gauge.builder("zonewarden.cache.stale", () -> informers.stream().allMatch(Informer::fresh) ? 0 : 1)
                .description("1 while our view of this resource is not known to be current")
                .tag("resource", kind)
                .register(registry);
        FunctionCounter.builder(
                        "zonewarden.malformed.objects",
                        informers,
                        all -> all.stream()
                                .mapToLong(Informer::malformedObjects)
                                .sum())
                .description("Objects that were ignored because they could not be read")
                .tag("resource", kind)
                .register(registry);
        return informers;
    }
}
