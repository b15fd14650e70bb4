package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.resilience.health.DomainHealth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** A Cluster's state with what every step of a plan derives from it, worked out once. */
record Assessment(ClusterState state, PlacementConstraints constraints, DomainHealth health) {
    static Assessment of(ClusterState state) {
        return new Assessment(state, PlacementConstraints.of(state), DomainHealth.of(state));
    }

    /** The Machines that are detached for such a cause and ours to settle, by the name of the set that they came from. */
    Map<String, List<Machine>> detached(Predicate<Detachment.Cause> cause) {
        Map<String, List<Machine>> bySet = new TreeMap<>();
        for (Machine machine : state.machines()) {
            Detachment.of(machine)
                    .filter(detachment -> cause.test(detachment.cause()) && !machine.deleting() && !machine.paused())
                    .ifPresent(detachment -> bySet.computeIfAbsent(detachment.machineSet(), first -> new ArrayList<>())
                            .add(machine));
        }
        return bySet;
    }

    /** It has no Node, in a domain that has backed off since it was created. The Machine on trial is given its time. */
    boolean isStranded(Machine machine) {
        return !machine.health().hasNode()
                && constraints.backOffs(machine.pool(), machine.zone()).stream()
                        .anyMatch(backOff -> machine.created().isBefore(backOff.until()));
    }

    /** The pool is backed off there, or has a Machine there that failed to launch. */
    boolean failsIn(String pool, String domain) {
        return !constraints.backOffs(pool, domain).isEmpty()
                || state.pool(pool).machinesAndDetached().stream()
                        .anyMatch(machine -> machine.zone().equals(domain) && isFailedLaunch(machine));
    }

    boolean isFailedLaunch(Machine machine) {
        return !machine.deleting()
                && !machine.detached()
                && machine.failedToLaunch(state.settings().provisionTimeout(), state.now());
    }
}
