package io.zonewarden.health;

import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Looks at workload clusters on threads of its own, and keeps the latest sight of each. A cluster that was slow last
 * time waits in a lane of its own, so a dead one holds a thread of the living for one timeout only.
 */
final class Lookout implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Lookout.class);
    private static final int THREADS = 32;
    private static final int SLOW_THREADS = 8;
    private static final Duration SOONEST_REPEAT = Duration.ofSeconds(5);

    private static final class Post {
        final String uid;

        @Nullable
        Sight sight;

        Instant looked = Instant.EPOCH;
        boolean busy;
        boolean slow;
        boolean outdated;

        Post(String uid) {
            this.uid = uid;
        }
    }

    private final Function<Key, Sight> look;
    private final Consumer<Key> onChange;
    private final HealthSettings settings;
    private final InstantSource clock;
    private final ThreadPoolExecutor lane = lane("workload", THREADS);
    private final ThreadPoolExecutor slowLane = lane("slow-workload", SLOW_THREADS);
    private Map<Key, Post> posts = new HashMap<>();

    Lookout(Function<Key, Sight> look, Consumer<Key> onChange, HealthSettings settings, InstantSource clock) {
        this.look = look;
        this.onChange = onChange;
        this.settings = settings;
        this.clock = clock;
    }

    /** Empty until the first look has ended. Never blocks on a cluster. */
    synchronized Optional<Sight> latest(Cluster cluster) {
        return Optional.ofNullable(posts.get(cluster.key()))
                .filter(post -> post.uid.equals(cluster.uid()))
                .map(post -> post.sight);
    }

    /** Its Machines changed, so its Nodes probably did. */
    synchronized void lookSoon(Key cluster) {
        Post post = posts.get(cluster);
        if (post != null) {
            post.outdated = true;
        }
    }

    /** Starts the looks that are due, and forgets every cluster but these. */
    synchronized void tend(Collection<Cluster> clusters) {
        Instant now = clock.instant();
        Map<Key, Post> kept = new HashMap<>();
        for (Cluster cluster : clusters) {
            Post known = posts.get(cluster.key());
            Post post = known != null && known.uid.equals(cluster.uid()) ? known : new Post(cluster.uid());
            kept.put(cluster.key(), post);
            Duration age = Duration.between(post.looked, now);
            boolean due = age.compareTo(settings.workloadInterval()) >= 0
                    || (post.outdated && !post.slow && age.compareTo(SOONEST_REPEAT) >= 0);
            if (due && !post.busy) {
                post.busy = true;
                post.outdated = false;
                (post.slow ? slowLane : lane).execute(() -> visit(cluster.key(), post));
            }
        }
        posts = kept;
    }

    @Override
    public void close() {
        lane.shutdownNow();
        slowLane.shutdownNow();
    }

    private void visit(Key cluster, Post post) {
        Instant began = clock.instant();
        Sight sight = new Sight.Blind(Reason.UNREACHABLE, "The check failed; Zonewarden's log says why.");
        try {
            if (wanted(cluster, post)) {
                sight = look.apply(cluster);
            }
        } catch (RuntimeException e) {
            LOG.errorf(e, "could not look at the workload cluster %s", cluster);
        } finally {
            if (record(post, sight, began)) {
                onChange.accept(cluster);
            }
        }
    }

    private synchronized boolean wanted(Key cluster, Post post) {
        return post.equals(posts.get(cluster));
    }

    private synchronized boolean record(Post post, Sight sight, Instant began) {
        boolean changed = !sight.equals(post.sight);
        post.sight = sight;
        post.looked = clock.instant();
        post.slow = began.plus(settings.workloadTimeout().dividedBy(2)).isBefore(post.looked);
        post.busy = false;
        return changed;
    }

    /** The queue holds each cluster at most once. */
    private static ThreadPoolExecutor lane(String name, int threads) {
        ThreadPoolExecutor lane = new ThreadPoolExecutor(
                threads,
                threads,
                10,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Threads.daemons(name),
                new ThreadPoolExecutor.DiscardPolicy());
        lane.allowCoreThreadTimeOut(true);
        return lane;
    }
}
