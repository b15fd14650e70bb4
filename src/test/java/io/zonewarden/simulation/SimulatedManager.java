package io.zonewarden.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.CacheTimings;
import io.zonewarden.platform.controller.Informer;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Runs the real caches and reconcilers on one thread and a fake clock, over watches that can lag or stall. */
final class SimulatedManager extends Manager {
    /** Its writes would wake every other controller, and none of them reads what it writes. */
    private static final String NOT_RUN = "sufficient-nodes";

    private final class Watch implements Cache.Source {
        private final List<Cache<?>> caches = new ArrayList<>();
        private final Set<Key> undelivered = new LinkedHashSet<>();
        private final Resource resource;
        private Instant current = clock.instant();

        Watch(Resource resource) {
            this.resource = resource;
            server.all(resource.plural()).forEach(object -> undelivered.add(object.key()));
        }

        @Override
        public Optional<Resource> resource() {
            return Optional.of(resource);
        }

        @Override
        public boolean fresh() {
            return current.plus(Informer.MAX_LAG).isAfter(clock.instant());
        }

        void deliver() {
            current = clock.instant();
            for (Key key : undelivered) {
                Optional<JsonNode> object = server.find(resource.plural(), key)
                        .map(found -> found instanceof SimulatedMachine ? found.json : found.json.deepCopy());
                caches.forEach(cache -> object.ifPresentOrElse(cache::put, () -> cache.remove(key)));
            }
            undelivered.clear();
        }
    }

    private record Work(String reconciler, Key key) {}

    /** As if the rest of a fleet filled the queues. */
    boolean behind;

    private final Map<String, Watch> watches = new LinkedHashMap<>();
    private final Map<String, Reconciler> reconcilers = new LinkedHashMap<>();
    private final Map<Work, Instant> due = new LinkedHashMap<>();
    private final List<Runnable> periodic = new ArrayList<>();
    private final FakeApiServer server;
    private final Clock clock;
    private final Predicate<String> delivers;

    /** @param delivers whether the watch of a kind passes its events on just now */
    SimulatedManager(FakeApiServer server, Clock clock, Predicate<String> delivers, MeterRegistry registry) {
        super(
                () -> {
                    throw new AssertionError("the simulation has no connection");
                },
                Optional.of("ours"),
                Duration.ofDays(1),
                CacheTimings.in(new Environment(Map.of())),
                registry);
        this.server = server;
        this.clock = clock;
        this.delivers = delivers;
        server.watch = (plural, key) ->
                Optional.ofNullable(watches.get(plural)).ifPresent(watch -> watch.undelivered.add(key));
    }

    @Override
    public KubeApi api() {
        return server;
    }

    @Override
    public boolean reconciling() {
        return true;
    }

    @Override
    public boolean isBehind() {
        return behind;
    }

    @Override
    public <T> Cache<T> inform(List<Resource> versions, Selection selection, Cache<T> cache) {
        Watch watch = watches.computeIfAbsent(versions.get(0).plural(), first -> new Watch(versions.get(0)));
        watch.caches.add(cache);
        cache.fedBy(watch);
        return cache;
    }

    @Override
    public <T> Cache<T> informOptionally(List<Resource> versions, Selection selection, Cache<T> cache) {
        return inform(versions, selection, cache);
    }

    @Override
    public void register(Reconciler reconciler) {
        if (!reconciler.name().equals(NOT_RUN)) {
            reconcilers.put(reconciler.name(), reconciler);
            reconciler.watch(key -> enqueue(reconciler, key));
        }
    }

    @Override
    public void enqueue(Reconciler reconciler, Key key) {
        due.put(new Work(reconciler.name(), key), Instant.MIN);
    }

    @Override
    public void every(Duration period, Runnable work) {
        periodic.add(work);
    }

    /** Lists every kind. There is no later full reconciliation, so a controller that forgets to ask for a recheck shows. */
    @Override
    public void start() {
        watches.values().forEach(Watch::deliver);
        reconcilers.values().forEach(reconciler -> reconciler.keys().forEach(key -> enqueue(reconciler, key)));
    }

    void deliver() {
        watches.forEach((plural, watch) -> {
            if (delivers.test(plural)) {
                watch.deliver();
            }
        });
    }

    /** Reconciles until nothing more is due at this time. */
    void run() {
        periodic.forEach(Runnable::run);
        for (int round = 0; ; round++) {
            assertThat(round)
                    .as("rounds of reconciling with nothing else going on")
                    .isLessThan(100);
            deliver();
            List<Work> ready = due.keySet().stream()
                    .filter(work -> !due.get(work).isAfter(clock.instant()))
                    .toList();
            if (ready.isEmpty()) {
                return;
            }
            ready.forEach(this::reconcile);
        }
    }

    private void reconcile(Work work) {
        due.remove(work);
        Optional<Duration> again;
        try {
            again = reconcilers.get(work.reconciler()).reconcile(work.key()).recheck();
        } catch (ApiException refused) {
            again = Optional.of(Duration.ZERO);
        }
        again.ifPresent(
                delay -> due.putIfAbsent(work, clock.instant().plus(delay).plusNanos(delay.isZero() ? 1 : 0)));
    }
}
