package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.LaunchFailure;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.ExpiringMap;
import io.zonewarden.platform.json.Key;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what a {@link ClusterState} cannot show: for how long a provider has reported a failed launch, and the
 * Machines that were deleted before they had a Node. It listens on every replica, so a new leader knows as much as the last.
 */
final class LaunchTracker implements Cache.Listener<Machine> {
    /** Providers retry, so a failure counts only once it has lasted this long. */
    private static final Duration LASTING = Duration.ofSeconds(20);

    private static final LaunchFailure DELETED = new LaunchFailure("deleted before it had a Node", true);

    /** @param wanted its MachineSet's living Machines at that moment, itself included */
    private record Deleted(Machine machine, Instant at, long wanted) {}

    private final ExpiringMap<Key, Boolean> newFailures;

    /** By Cluster. */
    private final ExpiringMap<Key, List<Deleted>> deleted;

    private final ClusterApiCache clusterApi;
    private final Duration memory;
    private final Clock clock;

    LaunchTracker(ClusterApiCache clusterApi, Duration memory, Clock clock) {
        this.clusterApi = clusterApi;
        this.memory = memory;
        this.clock = clock;
        newFailures = new ExpiringMap<>(LASTING, clock);
        deleted = new ExpiringMap<>(memory, clock);
    }

    @Override
    public synchronized void changed(Key key, @Nullable Machine before, @Nullable Machine after) {
        if (reportsFailure(after) && !reportsFailure(before)) {
            newFailures.put(key, true);
        }
        if (before != null
                && !before.deleting()
                && (after == null || after.deleting())
                && !before.health().hasNode()
                && !before.detached()
                && before.owner().isPresent()) {
            long living = 1
                    + clusterApi.machinesOf(before.cluster()).stream()
                            .filter(other -> !other.deleting() && other.owner().equals(before.owner()))
                            .count();
            Deleted gone = new Deleted(before, clock.instant(), living);
            if (wasStillWanted(gone, clusterApi.setsOf(before.cluster()))) {
                deleted.put(
                        before.cluster(),
                        Stream.concat(deletedIn(before.cluster()), Stream.of(gone))
                                .toList());
            }
        }
    }

    /** The Cluster's Machines as evidence about its domains, with those that failed and have gone. */
    List<Machine> observe(ClusterState state, NodeObservation observation) {
        Map<String, Machine> observed = new TreeMap<>();
        state.machines()
                .forEach(machine -> observed.put(machine.name(), withAgeOfFailure(observation.applyTo(machine))));
        forgetScaledAway(state)
                .forEach(gone ->
                        observed.put(gone.machine().name(), with(gone.machine(), Optional.of(gone.at()), DELETED)));
        // Under k0smotron, control plane Machines run without a Node.
        if (state.machines().stream()
                .noneMatch(machine -> machine.controlPlane() && machine.health().hasNode())) {
            observed.values().removeIf(machine -> machine.controlPlane() && machine.hasProviderId());
        }
        return List.copyOf(observed.values());
    }

    boolean remembersDeletions(Key cluster) {
        return deleted.contains(cluster);
    }

    /** Returns the others. Once forgotten, a Machine does not become evidence when its set grows again. */
    private synchronized List<Deleted> forgetScaledAway(ClusterState state) {
        Key cluster = state.cluster().key();
        List<Deleted> failed = deletedIn(cluster)
                .filter(gone -> wasStillWanted(gone, state.sets().all()))
                .toList();
        if (failed.isEmpty()) {
            deleted.remove(cluster);
        } else {
            deleted.put(cluster, failed);
        }
        return failed;
    }

    private Stream<Deleted> deletedIn(Key cluster) {
        return deleted.get(cluster).orElse(List.of()).stream()
                .filter(gone -> gone.at().plus(memory).isAfter(clock.instant()));
    }

    private Machine withAgeOfFailure(Machine machine) {
        return reportsFailure(machine) && newFailures.contains(machine.key())
                ? with(
                        machine,
                        machine.health().deletionBegan(),
                        new LaunchFailure(machine.health().launchFailure().reason(), false))
                : machine;
    }

    private static Machine with(Machine machine, Optional<Instant> deletionBegan, LaunchFailure failure) {
        return machine.with(
                machine.zone(),
                machine.health().with(machine.health().failed(), machine.node(), deletionBegan, failure));
    }

    private static boolean reportsFailure(@Nullable Machine machine) {
        return machine != null && machine.health().launchFailure().confirmed();
    }

    /** False for a scale-down or a rollout, which say nothing about the domain. */
    private static boolean wasStillWanted(Deleted gone, List<MachineSet> sets) {
        return gone.machine().controlPlane()
                || sets.stream()
                        .anyMatch(set -> set.owns(gone.machine()) && !set.deleting() && set.desired() >= gone.wanted());
    }
}
