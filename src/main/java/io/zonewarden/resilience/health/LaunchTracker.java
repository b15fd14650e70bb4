package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what a snapshot cannot show: for how long a provider has reported a failed launch, and the Machines that
 * were deleted before they had a Node. It listens on every replica, so a new leader knows as much as the last.
 */
final class LaunchTracker implements Cache.Listener<Machine> {
    /** Providers retry, so a failure counts only once it has lasted this long. */
    static final Duration LASTING = Duration.ofSeconds(20);
    /** Time for the watch of MachineSets to show a scale-down that the watch of Machines has shown first. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    /** @param wanted its MachineSet's living Machines at that moment, itself included; 0 for a control plane's */
    private record Deleted(Machine machine, Instant at, long wanted) {}

    private final Map<Key, Instant> failingSince = new ConcurrentHashMap<>();
    private final Map<Key, List<Deleted>> deleted = new ConcurrentHashMap<>();
    private final ClusterApiCache clusterApi;
    private final Duration memory;
    private final Clock clock;

    LaunchTracker(ClusterApiCache clusterApi, Duration memory, Clock clock) {
        this.clusterApi = clusterApi;
        this.memory = memory;
        this.clock = clock;
    }

    @Override
    public void changed(Key key, @Nullable Machine before, @Nullable Machine after) {
        if (after == null || after.health().launchFailure().isEmpty()) {
            failingSince.remove(key);
        } else {
            failingSince.putIfAbsent(key, clock.instant());
        }
        if (before != null
                && !before.deleting()
                && (after == null || after.deleting())
                && !before.health().hasNode()
                && !before.detached()
                && before.owner().isPresent()) {
            long living = before.controlPlane()
                    ? 0
                    : 1
                            + clusterApi.machinesOf(before.cluster()).stream()
                                    .filter(other ->
                                            !other.deleting() && other.owner().equals(before.owner()))
                                    .count();
            Deleted gone = new Deleted(before, clock.instant(), living);
            if (stillWanted(gone, clusterApi.setsOf(before.cluster()))) {
                deleted.merge(
                        before.cluster(),
                        List.of(gone),
                        (old, one) -> Stream.concat(old.stream(), one.stream()).toList());
            }
        }
    }

    /** The Cluster's Machines as evidence about its domains, with those that failed and have gone. */
    List<ObservedMachine> observe(ClusterState state, NodeObservation observation) {
        Instant now = state.now();
        // Under k0smotron, control plane Machines run without a Node.
        boolean nodelessControlPlane = state.machines().stream()
                .noneMatch(machine -> machine.controlPlane() && machine.health().hasNode());
        Predicate<Machine> isEvidence =
                machine -> !(nodelessControlPlane && machine.controlPlane() && machine.hasProviderId());
        Map<String, ObservedMachine> observed = new TreeMap<>();
        state.machines().stream()
                .filter(isEvidence)
                .forEach(machine -> observed.put(machine.key().name(), observe(machine, observation, now)));
        for (Deleted gone : deleted.getOrDefault(state.cluster().key(), List.of())) {
            if (!gone.at().isAfter(now.minus(SETTLING))
                    && isEvidence.test(gone.machine())
                    && stillWanted(gone, state.sets())) {
                observed.put(
                        gone.machine().key().name(),
                        ObservedMachine.of(gone.machine(), new NodeObservation.FromMachines())
                                .deletedAt(gone.at())
                                .failedWith("deleted before it had a Node"));
            }
        }
        return List.copyOf(observed.values());
    }

    boolean remembersDeletions(Key cluster) {
        return deleted.containsKey(cluster);
    }

    void forgetOld() {
        Instant cutoff = clock.instant().minus(memory);
        deleted.keySet()
                .forEach(cluster -> deleted.computeIfPresent(cluster, (same, all) -> {
                    List<Deleted> recent = all.stream()
                            .filter(gone -> gone.at().isAfter(cutoff))
                            .toList();
                    return recent.isEmpty() ? null : recent;
                }));
    }

    private ObservedMachine observe(Machine machine, NodeObservation observation, Instant now) {
        ObservedMachine observed = ObservedMachine.of(machine, observation);
        Instant since = failingSince.get(machine.key());
        if (since == null || machine.health().hasNode()) {
            return observed;
        }
        String cause = machine.health().launchFailure();
        return since.isAfter(now.minus(LASTING)) ? observed.suspectedOf(cause) : observed.failedWith(cause);
    }

    /** False for a scale-down or a rollout, which say nothing about the domain. */
    private static boolean stillWanted(Deleted gone, List<MachineSet> sets) {
        return gone.machine().controlPlane()
                || sets.stream()
                        .anyMatch(set -> set.owns(gone.machine()) && !set.deleting() && set.desired() >= gone.wanted());
    }
}
