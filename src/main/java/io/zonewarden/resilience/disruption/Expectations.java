package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The Machines that we have detached and that the cache does not show so yet. Without them, a budget is spent twice. */
final class Expectations {
    /** A cache that lags by this much is not fresh, and is not relied on. */
    private static final Duration LONGEST_LAG = Duration.ofSeconds(30);

    /** Only a Cluster's one reconciliation at a time uses its entry, which says until when each UID is awaited. */
    private final Map<Key, Map<String, Instant>> byCluster = new ConcurrentHashMap<>();

    /** Call it before the write, which may land even if its answer is lost. */
    void detaching(Machine machine, Instant now) {
        byCluster
                .computeIfAbsent(machine.cluster(), first -> new HashMap<>())
                .put(machine.uid(), now.plus(LONGEST_LAG));
    }

    void refused(Machine machine) {
        Optional.ofNullable(byCluster.get(machine.cluster())).ifPresent(awaited -> awaited.remove(machine.uid()));
    }

    /** Forgets what the snapshot shows, and returns whether that is all. */
    boolean metBy(ClusterState cached) {
        return byCluster.computeIfPresent(cached.cluster().key(), (cluster, awaited) -> {
                    awaited.keySet()
                            .retainAll(cached.machines().stream()
                                    .filter(machine -> !machine.detached())
                                    .map(Machine::uid)
                                    .collect(Collectors.toSet()));
                    awaited.values().removeIf(until -> !until.isAfter(cached.now()));
                    return awaited.isEmpty() ? null : awaited;
                })
                == null;
    }

    void forget(Key cluster) {
        byCluster.remove(cluster);
    }
}
