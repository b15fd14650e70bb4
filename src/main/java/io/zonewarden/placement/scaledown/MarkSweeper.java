package io.zonewarden.placement.scaledown;

import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.Owner;
import io.zonewarden.json.Key;
import io.zonewarden.kube.KubeApi;
import io.zonewarden.kube.Reconciler;
import io.zonewarden.placement.rule.Victims;
import io.zonewarden.policy.Mode;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;

/** Withdraws our marks when no scale-down needs them: it was refused after we saw it, or has been undone. */
record MarkSweeper(Fleet fleet, KubeApi api, Mode defaultMode, MarkCounters counters, Clock clock)
        implements Reconciler {
    private static final Logger LOG = Logger.getLogger(MarkSweeper.class);
    /** Time for the request that a mark was written for to pass the other webhooks and be stored. */
    static final Duration GRACE = Duration.ofSeconds(15);

    static boolean carriesOurMark(Machine machine) {
        return !machine.deleting() && Victims.markedByUs(machine);
    }

    @Override
    public String name() {
        return "scale-down-marks";
    }

    @Override
    public Collection<Key> keys() {
        return fleet.machines().cache().values().stream()
                .filter(MarkSweeper::carriesOurMark)
                .map(Machine::cluster)
                .collect(Collectors.toSet());
    }

    @Override
    public Result reconcile(Key cluster) {
        List<Machine> marked = fleet.machinesOf(cluster).stream()
                .filter(MarkSweeper::carriesOurMark)
                .toList();
        if (marked.isEmpty()) {
            return Result.UNCHANGED;
        }
        Map<Optional<Owner>, List<Machine>> overdue =
                marked.stream().filter(this::isOverdue).collect(Collectors.groupingBy(Machine::owner));
        boolean paused =
                fleet.clusters().cache().get(cluster).filter(Cluster::paused).isPresent();
        if (overdue.isEmpty() || paused) {
            return Result.UNCHANGED.recheckAfter(GRACE.dividedBy(5));
        }
        int withdrawn = LivePools.served(api, defaultMode).stream()
                .flatMapToInt(pools -> overdue.values().stream().mapToInt(siblings -> sweep(pools, siblings)))
                .sum();
        return (withdrawn > 0 ? Result.UPDATED : Result.UNCHANGED).recheckAfter(GRACE);
    }

    /** A mark from a replica whose clock is far ahead must not stand until then. */
    private boolean isOverdue(Machine machine) {
        return Victims.markedAt(machine)
                .filter(at -> Duration.between(at, clock.instant()).abs().compareTo(GRACE) > 0)
                .isPresent();
    }

    private int sweep(LivePools pools, List<Machine> siblings) {
        Machine any = siblings.get(0);
        Set<String> needed = any
                .owner()
                .flatMap(owner -> pools.set(any.key().sibling(owner.name())))
                .flatMap(pools::balanced)
                .filter(pool -> pool.mode() == Mode.ASSIGN)
                .stream()
                .flatMap(pool -> pool.victims(pool.set().desired()).stream())
                .map(Machine::uid)
                .collect(Collectors.toSet());
        int withdrawn = 0;
        for (Machine machine : siblings) {
            if (!needed.contains(machine.uid()) && pools.marks().remove(machine)) {
                LOG.infof("withdrew our mark from Machine %s: no scale-down needs it", machine.key());
                counters.unmarked().increment();
                withdrawn++;
            }
        }
        return withdrawn;
    }
}
