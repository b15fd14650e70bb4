package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.placement.rule.PlacementConstraints;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * A Cluster's state with what every step of a plan derives from it, worked out once.
 *
 * @param out see {@link DomainHealth#out}
 */
record Assessment(
        ClusterState state,
        PlacementConstraints constraints,
        DomainHealth health,
        Map<String, Instant> out,
        Set<String> shifted) {
    static Assessment of(ClusterState state) {
        DomainHealth health = DomainHealth.of(state);
        return new Assessment(
                state,
                PlacementConstraints.of(state),
                health,
                health.out(Duration.ZERO),
                state.context().shifted());
    }

    /** How long a Node may be dead before we step in: the policy's {@code after}, unless a health check would be first. */
    Duration beforeHealthChecks() {
        Duration after = state.policy().outage().after();
        return state.objects()
                .healthCheckTimeout()
                .map(timeout -> timeout.dividedBy(2))
                .filter(half -> half.compareTo(after) < 0)
                .orElse(after);
    }

    /** Its Node is up, its domain is not out, and either has been so for {@code after}. */
    boolean isBack(Machine machine) {
        Duration after = state.context().termsIn(machine.zone()).after();
        return machine.node().up()
                && !health.blind()
                && !out.containsKey(machine.zone())
                && (health.wellFor(machine.zone(), after)
                        || !machine.node().since().plus(after).isAfter(state.now()));
    }

    /** A pod waits on its dead Node, and only its deletion would free that. Its health check still has the last word. */
    boolean isToBeFenced(Machine machine) {
        PlacementPolicy.OutageSpec policy = state.policy().outage();
        return policy.replaces()
                && policy.movesPods()
                && policy.fence() == PlacementPolicy.OutageSpec.Fence.SAFE
                && machine.node().down()
                && !machine.stays()
                && !shifted.contains(machine.zone())
                && state.context().modeOf(machine).assigns()
                && state.context().recorded(NodeRecord.RECORDS).asksToFence(machine, state.now());
    }

    boolean keepForIsUp(Machine machine, Instant since) {
        return !since.plus(state.context().termsIn(machine.zone()).keepFor()).isAfter(state.now());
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

    /** It has no Node, in a domain that is out or has backed off since it was created. One on trial is given its time. */
    boolean isStranded(Machine machine) {
        return !machine.health().hasNode()
                && ((out.containsKey(machine.zone()) && !isMovingBack(machine))
                        || (!isProvisioning(machine)
                                && constraints.backOffs(machine.pool(), machine.zone()).stream()
                                        .anyMatch(backOff -> machine.created().isBefore(backOff.until()))));
    }

    boolean isProvisioning(Machine machine) {
        return machine.isProvisioning(state.settings().provisionTimeout(), state.now());
    }

    /** It is the replacement in a move back to a domain that lost a worker. */
    boolean isMovingBack(Machine machine) {
        return constraints
                .restoreIn(machine.pool())
                .filter(move ->
                        move.to().equals(machine.zone()) && !machine.created().isBefore(move.since()))
                .isPresent();
    }

    /** The domain is out, or the pool is backed off there or has a Machine there that failed to launch. */
    boolean failsIn(String pool, String domain) {
        return constraints.isOut(domain)
                || !constraints.backOffs(pool, domain).isEmpty()
                || hasFailedLaunch(pool, domain);
    }

    /** The same for a move, which may try a domain that is on trial: its original serves until it has succeeded. */
    boolean failsMovesIn(String pool, String domain) {
        return constraints.isOut(domain)
                || constraints.isBackedOff(pool, domain, state.now())
                || hasFailedLaunch(pool, domain);
    }

    boolean isFailedLaunch(Machine machine) {
        return !machine.deleting()
                && !machine.detached()
                && machine.failedToLaunch(state.settings().provisionTimeout(), state.now());
    }

    private boolean hasFailedLaunch(String pool, String domain) {
        return state.pool(pool).machinesAndDetached().stream()
                .anyMatch(machine -> machine.zone().equals(domain) && isFailedLaunch(machine));
    }
}
