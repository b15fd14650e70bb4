package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which Clusters have a Machine that is down or detached, so that placement need look at no other's Machines. It also
 * remembers dead Machines that have gone: a health check deletes one whose Node was deleted before anything else sees it.
 */
final class TroubledMachines implements Cache.Listener<Machine> {
    private static final Duration MEMORY = Duration.ofMinutes(5);

    private record Lost(Machine machine, Instant at) {}

    private final Map<Key, Integer> troubled = new ConcurrentHashMap<>();
    private final ExpiringMap<Key, List<Lost>> lost;
    private final Clock clock;

    TroubledMachines(Clock clock) {
        this.clock = clock;
        this.lost = new ExpiringMap<>(MEMORY, clock);
    }

    @Override
    public void changed(Key key, @Nullable Machine before, @Nullable Machine after) {
        if (before != null && after == null && before.isDead(clock.instant())) {
            lost.put(
                    before.cluster(),
                    Stream.concat(recent(before.cluster()), Stream.of(new Lost(before, clock.instant())))
                            .toList());
        }
        count(after, 1);
        count(before, -1);
    }

    boolean anyIn(Key cluster) {
        return troubled.containsKey(cluster) || lost.contains(cluster);
    }

    List<Machine> lostIn(Key cluster) {
        return recent(cluster).map(Lost::machine).toList();
    }

    private Stream<Lost> recent(Key cluster) {
        return lost.get(cluster).orElse(List.of()).stream()
                .filter(one -> one.at().plus(MEMORY).isAfter(clock.instant()));
    }

    private void count(@Nullable Machine machine, int change) {
        if (machine != null && (machine.node().down() || machine.detached())) {
            troubled.merge(machine.cluster(), change, Integer::sum);
            troubled.remove(machine.cluster(), 0);
        }
    }
}
