package io.zonewarden.platform.controller;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link Cache}s of one kind current by list and watch, and knows how current they are.
 *
 * <p>fabric8's informer cannot tell a quiet watch from a dead one, and exact placement depends on that. This one asks
 * the API server to end each watch after a few seconds. A watch that ends when asked has delivered everything from
 * before it began; one that does not is dead.
 */
public final class Informer implements Cache.Source {
    /** A fresh cache has seen every change older than this. */
    public static final Duration MAX_LAG = Duration.ofSeconds(25);

    private static final Logger LOG = Logger.getLogger(Informer.class);

    private static final Duration CATCH_UP_WATCH = Duration.ofSeconds(1);
    private static final Duration WATCH_GRACE = Duration.ofSeconds(4);

    private static final String LISTING = "listing";
    private static final String NOT_SERVED = "not served";
    private static final long MIN_PAUSE_MILLIS = 200;
    private static final long MAX_PAUSE_MILLIS = 3_000;

    private final KubeApi api;
    private final List<Resource> versions;
    private final Selection selection;
    private final List<Cache<?>> caches = new CopyOnWriteArrayList<>();
    private final CacheTimings timings;
    private final Thread thread;
    private final long createdNanos = System.nanoTime();
    private final AtomicLong malformed = new AtomicLong();

    private volatile @Nullable Resource served;
    private volatile boolean synced;
    private volatile String problem = LISTING;
    private volatile long currentAsOfNanos;
    private String resourceVersion = "";

    /** @param versions the versions of one kind, best first; the kind need not exist yet */
    Informer(KubeApi api, List<Resource> versions, Selection selection, CacheTimings timings) {
        this.api = api;
        this.timings = timings;
        this.versions = List.copyOf(versions);
        this.selection = selection;

        this.thread = Threads.essential("informer-" + versions.get(0).plural(), this::run);
    }

    /** Call it before the start, as a cache gets only later changes. */
    void feed(Cache<?> cache) {
        caches.add(cache);
        cache.fedBy(this);
    }

    boolean feeds(Cache<?> cache) {
        return caches.contains(cache);
    }

    boolean follows(List<Resource> otherVersions, Selection other) {
        return versions.equals(otherVersions) && selection.equals(other);
    }

    @Override
    public Optional<Resource> resource() {
        return Optional.ofNullable(served);
    }

    /** Whether the first list has been read, or the kind was found not to exist. */
    public boolean synced() {
        return synced;
    }

    @Override
    public boolean fresh() {
        return problem.isEmpty() && System.nanoTime() - currentAsOfNanos < MAX_LAG.toNanos();
    }

    /**
     * Whether a replica should stay unready for this cache. Not for long if the kind is served and cannot be listed: its
     * conversion webhook may be down, and need our pod webhooks to come back.
     */
    boolean holdsUpReadiness() {
        boolean unlistable = served != null && !problem.equals(LISTING);
        return !synced
                && !(unlistable
                        && System.nanoTime() - createdNanos
                                > timings.readiness().toNanos());
    }

    String name() {
        return versions.get(0).qualifiedName();
    }

    long malformedObjects() {
        return malformed.get();
    }

    void start() {
        thread.start();
    }

    void stop() {
        thread.interrupt();
    }

    private void run() {
        long pause = MIN_PAUSE_MILLIS;
        while (!Thread.currentThread().isInterrupted()) {
            long began = System.nanoTime();
            try {
                follow();
                pause = served == null ? MAX_PAUSE_MILLIS : MIN_PAUSE_MILLIS;
            } catch (RuntimeException e) {
                failed(e);
                pause = Math.min(pause * 2, MAX_PAUSE_MILLIS);
            }
            long spent = Duration.ofNanos(System.nanoTime() - began).toMillis();
            Threads.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause) - spent);
        }
    }

    /** One round: find the kind's version, list if need be, and watch once. */
    private void follow() {
        long began = System.nanoTime();
        // An API server that was away may be back on a restored etcd. It would take our resourceVersion, which is then
        // in its future, and send nothing. So the version survives only a discovery that succeeds.
        String from = resourceVersion;
        resourceVersion = "";
        Resource resource = api.within(WATCH_GRACE).firstServed(versions).orElse(null);
        if (resource == null) {
            becomeAbsent(began);
        } else if (!resource.equals(served) || from.isEmpty()) {
            relist(resource, began);
        } else {
            resourceVersion = from;
            watch(resource, began);
        }
    }

    /** One 404 can come from an API server that is still starting, so it takes two to empty the cache. */
    private void becomeAbsent(long began) {
        if (served != null && !problem.equals(NOT_SERVED)) {
            problem = NOT_SERVED;
            return;
        }
        served = null;
        keys().forEach(this::remove);
        currentAsOf(began);
    }

    private void relist(Resource resource, long began) {
        if (problem.isEmpty()) {
            problem = LISTING;
        }
        served = resource;
        resourceVersion = list(resource);
        // After a failure, only a watch that works shows that the view will stay current.
        if (!synced || problem.equals(LISTING)) {
            currentAsOf(began);
        }
    }

    private void watch(Resource resource, long began) {
        Duration length =
                watchLength(timings.watch(), problem.isEmpty() ? Duration.ofNanos(began - currentAsOfNanos) : MAX_LAG);
        api.within(length.plus(WATCH_GRACE)).watch(resource, selection, resourceVersion, length, this::onEvent);
        // A watch that was cut short proves nothing.
        if (System.nanoTime() - began >= length.toNanos()) {
            currentAsOf(began);
        }
    }

    /** Only a watch's end renews the view, so one that has aged, as during a long list, cannot wait for a long one. */
    static Duration watchLength(Duration usual, Duration lag) {
        return lag.plus(usual).plus(WATCH_GRACE).compareTo(MAX_LAG) < 0 ? usual : CATCH_UP_WATCH;
    }

    private String list(Resource resource) {
        Set<Key> gone = keys();
        String listed = api.forEach(resource, selection, object -> {
            gone.remove(Key.of(object));
            store(object);
        });
        gone.forEach(this::remove);
        return listed;
    }

    private void onEvent(JsonNode event) {
        JsonNode object = event.path("object");
        switch (Json.text(event, "type")) {
            case "ADDED", "MODIFIED" -> store(object);
            case "DELETED" -> remove(Key.of(object));
            case "BOOKMARK" -> {}
            default -> throw new ApiException(object.path("code").asInt(), "watch: " + Json.text(object, "message"));
        }
        resourceVersion = Json.text(object.path("metadata"), "resourceVersion");
    }

    void store(JsonNode object) {
        String fault = null;
        for (Cache<?> cache : caches) {
            try {
                cache.put(object);
            } catch (RuntimeException | StackOverflowError e) {
                cache.remove(Key.of(object));
                fault = String.valueOf(e.getMessage());
            }
        }
        if (fault != null) {
            malformed.incrementAndGet();
            LOG.warn(Text.printable("ignoring malformed " + name() + " " + Key.of(object) + ": " + fault));
        }
    }

    private void remove(Key key) {
        caches.forEach(cache -> cache.remove(key));
    }

    private Set<Key> keys() {
        Set<Key> keys = new HashSet<>();
        caches.forEach(cache -> keys.addAll(cache.keys()));
        return keys;
    }

    private void currentAsOf(long nanos) {
        if (synced && !problem.isEmpty() && !problem.equals(LISTING)) {
            LOG.infof("the view of %s is current again", name());
        }
        currentAsOfNanos = nanos;
        problem = "";
        synced = true;
    }

    private void failed(RuntimeException failure) {
        // 410: our resourceVersion is too old. 504: it is too new.
        if (!(failure instanceof ApiException refusal) || refusal.code() == 410 || refusal.code() == 504) {
            resourceVersion = "";
        }
        String reason = String.valueOf(failure.getMessage());
        if (!reason.equals(problem) && !Thread.currentThread().isInterrupted()) {
            LOG.warnf("the view of %s is stale, retrying: %s", name(), reason);
        }
        problem = reason;
    }
}
