package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.platform.controller.Visits;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists the Nodes of workload clusters, and keeps the latest observation of each. */
final class WorkloadNodePoller implements NodeObservations {

    private static final Duration SOONEST_REPEAT = Duration.ofSeconds(5);

    private static final class Target {
        final String uid;

        @Nullable
        NodeObservation observation;

        Instant polled = Instant.EPOCH;
        boolean busy;

        boolean outdated;

        Target(String uid) {
            this.uid = uid;
        }
    }

    private final Function<Key, NodeObservation> look;
    private final Consumer<Key> onChange;
    private final PollSettings settings;
    private final InstantSource clock;
    private final Visits visits;
    private Map<Key, Target> targets = new HashMap<>();

    WorkloadNodePoller(
            Function<Key, NodeObservation> look,
            Consumer<Key> onChange,
            PollSettings settings,
            Visits visits,
            InstantSource clock) {
        this.visits = visits;
        this.look = look;
        this.onChange = onChange;
        this.settings = settings;
        this.clock = clock;
    }

    /** Never blocks on a cluster. */
    @Override
    public synchronized Optional<NodeObservation> latest(Cluster cluster) {
        return Optional.ofNullable(targets.get(cluster.key()))
                .filter(target -> target.uid.equals(cluster.uid()))
                .map(target -> target.observation);
    }

    /** Its Machines changed, so its Nodes probably did. */
    synchronized void pollSoon(Key cluster) {
        Target target = targets.get(cluster);
        if (target != null) {
            target.outdated = true;
        }
    }

    /** Starts the looks that are due, and forgets every cluster but these. */
    synchronized void pollDue(Collection<Cluster> clusters) {
        Instant now = clock.instant();
        Map<Key, Target> kept = new HashMap<>();
        for (Cluster cluster : clusters) {
            Target known = targets.get(cluster.key());
            Target target = known != null && known.uid.equals(cluster.uid()) ? known : new Target(cluster.uid());
            kept.put(cluster.key(), target);
            Duration age = Duration.between(target.polled, now);
            boolean due = age.compareTo(settings.interval()) >= 0
                    || (target.outdated
                            && !(target.observation instanceof NodeObservation.Failed)
                            && age.compareTo(SOONEST_REPEAT) >= 0);
            if (due && !target.busy) {
                target.busy = true;
                target.outdated = false;
                visits.submit(cluster.key(), () -> visit(cluster.key(), target));
            }
        }
        targets = kept;
    }

    private void visit(Key cluster, Target target) {

        NodeObservation observation =
                new NodeObservation.Failed(HealthReason.UNREACHABLE, "The check failed; Zonewarden's log says why.");
        try {
            if (wanted(cluster, target)) {
                observation = look.apply(cluster);
            }
        } finally {
            if (record(target, observation)) {
                onChange.accept(cluster);
            }
        }
    }

    private synchronized boolean wanted(Key cluster, Target target) {
        return target.equals(targets.get(cluster));
    }

    private synchronized boolean record(Target target, NodeObservation observation) {
        boolean changed = !observation.equals(target.observation);
        target.observation = observation;
        target.polled = clock.instant();

        target.busy = false;
        return changed;
    }
}
