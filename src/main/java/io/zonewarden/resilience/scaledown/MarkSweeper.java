package io.zonewarden.resilience.scaledown;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.LiveClusters;
import io.zonewarden.platform.controller.Reconciler;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Withdraws our marks when no scale-down needs them: it was refused after we saw it, or has been undone. */
record MarkSweeper(CachedClusters cached, LiveClusters live, MarkCounters counters, Clock clock) implements Reconciler {
    private static final Logger LOG = Logger.getLogger(MarkSweeper.class);
    /** Time for the request that a mark was written for to pass the other webhooks and be stored. */
    static final Duration GRACE = Duration.ofSeconds(15);

    static boolean carriesOurMark(Machine machine) {
        return !machine.deleting() && machine.markedByUs();
    }

    @Override
    public String name() {
        return "scale-down-marks";
    }

    @Override
    public void watch(Consumer<Key> enqueue) {
        cached.clusterApi().machines().listen((key, before, after) -> {
            if (after != null && carriesOurMark(after)) {
                enqueue.accept(after.cluster());
            }
        });
    }

    @Override
    public Collection<Key> keys() {
        return cached.clusterApi().machines().values().stream()
                .filter(MarkSweeper::carriesOurMark)
                .map(Machine::cluster)
                .collect(Collectors.toSet());
    }

    @Override
    public Result reconcile(Key cluster) {
        List<Machine> marked = cached.clusterApi().machinesOf(cluster).stream()
                .filter(MarkSweeper::carriesOurMark)
                .toList();
        if (marked.isEmpty()) {
            return Result.UNCHANGED;
        }
        Map<Optional<Owner>, List<Machine>> overdue =
                marked.stream().filter(this::isOverdue).collect(Collectors.groupingBy(Machine::owner));
        boolean paused = cached.clusterApi()
                .clusters()
                .get(cluster)
                .filter(Cluster::paused)
                .isPresent();
        if (overdue.isEmpty() || paused) {
            return Result.UNCHANGED.recheckAfter(GRACE.dividedBy(5));
        }
        int withdrawn = cached.clusterApi().machines().resource().stream()
                .flatMapToInt(served -> overdue.values().stream()
                        .mapToInt(siblings -> sweep(new MarkWriter(live.api(), served), siblings)))
                .sum();
        return (withdrawn > 0 ? Result.UPDATED : Result.UNCHANGED).recheckAfter(GRACE);
    }

    /** A mark from a replica whose clock is far ahead must not stand until then. */
    private boolean isOverdue(Machine machine) {
        return machine.markedByUsAt()
                .filter(at -> Duration.between(at, clock.instant()).abs().compareTo(GRACE) > 0)
                .isPresent();
    }

    private int sweep(MarkWriter marks, List<Machine> siblings) {
        Machine any = siblings.get(0);
        Set<String> needed = any
                .owner()
                .flatMap(owner -> BalancedSet.readSet(live.api(), any.key().sibling(owner.name())))
                .flatMap(set -> BalancedSet.read(cached, live, set))
                .filter(pool -> pool.mode() == Mode.ASSIGN)
                .stream()
                .flatMap(pool -> pool.victims(pool.set().desired()).stream())
                .map(Machine::uid)
                .collect(Collectors.toSet());
        int withdrawn = 0;
        for (Machine machine : siblings) {
            if (!needed.contains(machine.uid()) && marks.remove(machine)) {
                LOG.infof("withdrew our mark from Machine %s: no scale-down needs it", machine.key());
                counters.unmarked().increment();
                withdrawn++;
            }
        }
        return withdrawn;
    }
}
