package io.zonewarden.resilience.controlplane;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Whether a Cluster's control plane should be rolled out, by its Machines. */
record BalanceDecision(ClusterState state) {
    List<Machine> members() {
        return state.pool(SpreadGroup.CONTROL_PLANE).machines();
    }

    /** The only provider whose rollout we know how to ask for. */
    Optional<Owner> kubeadmControlPlane() {
        return members().stream()
                .flatMap(member -> member.owner().stream())
                .filter(owner -> owner.kind().equals("KubeadmControlPlane"))
                .findFirst();
    }

    /** What a rollout would mend now, in words that stay the same for as long as it does. */
    Optional<String> cause() {
        if (state.policy().controlPlane() != PlacementPolicy.ControlPlane.BALANCE) {
            return Optional.empty();
        }
        PlacementConstraints constraints = PlacementConstraints.of(state);
        long fit = constraints.domainsFor(SpreadGroup.CONTROL_PLANE).stream()
                .filter(domain -> constraints
                        .whyAvoided(SpreadGroup.CONTROL_PLANE, domain)
                        .isEmpty())
                .count();
        List<String> drained = members().stream()
                .map(Machine::zone)
                .filter(zone -> state.policy().domain(zone).drain())
                .distinct()
                .sorted()
                .toList();
        if (!drained.isEmpty()) {
            return fit >= 2
                    ? Optional.of("it has members in " + Text.list(drained) + ", which is drained")
                    : Optional.empty();
        }
        int size = members().size();
        return size >= 3
                        && size % 2 == 1
                        && fit >= 3
                        && state.machines().stream().noneMatch(Machine::etcd)
                        && !Quorum.of(members()).dependsOn().isEmpty()
                ? Optional.of("the loss of one domain would cost its quorum")
                : Optional.empty();
    }

    boolean isAtRest() {
        return members().stream()
                .allMatch(member ->
                        member.isReady() && !member.health().nodeFaulty() && !member.outdated() && !member.paused());
    }

    /** The rollout that we asked for has replaced every member. */
    boolean hasRolledSince(Instant time) {
        return isAtRest()
                && members().stream().noneMatch(member -> member.created().isBefore(time));
    }

    /** What it waits for. */
    Optional<String> whyWait() {
        DomainHealth health = DomainHealth.of(state);
        if (health.blind()
                || !health.unfit().isEmpty()
                || state.context().outages().values().stream().anyMatch(Outage::isOpen)) {
            return Optional.of("an outage is open, or the Nodes cannot be seen");
        }
        if (!isAtRest()) {
            return Optional.of("not every member is healthy and up to date");
        }
        return state.machines().stream()
                .filter(machine -> machine.deleting()
                        || machine.joining()
                        || machine.outdated()
                        || machine.updatingInPlace()
                        || (machine.detached() && !machine.stays()))
                .findFirst()
                .map(machine -> "other Machines are coming or going");
    }

    /** The same by the KubeadmControlPlane, which alone knows of etcd. */
    static Optional<String> whyWait(JsonNode controlPlane, int members) {
        if (Cluster.isPaused(controlPlane) || controlPlane.path("metadata").hasNonNull("deletionTimestamp")) {
            return Optional.of("its KubeadmControlPlane is paused or being deleted");
        }
        if (controlPlane.at("/spec/replicas").asInt(1) != members
                || controlPlane.at("/status/observedGeneration").asLong()
                        < controlPlane.at("/metadata/generation").asLong()) {
            return Optional.of("its KubeadmControlPlane is changing");
        }
        if (controlPlane.at("/spec/rollout/strategy/rollingUpdate/maxSurge").asInt(1) == 0
                || controlPlane
                                .at("/spec/rolloutStrategy/rollingUpdate/maxSurge")
                                .asInt(1)
                        == 0) {
            return Optional.of("its maxSurge is 0, so a member would go before its successor has joined");
        }
        boolean externalEtcd = controlPlane
                .at("/spec/kubeadmConfigSpec/clusterConfiguration/etcd")
                .has("external");
        return (externalEtcd || Condition.is(controlPlane, "EtcdClusterHealthy", "True"))
                        && Condition.is(controlPlane, "ControlPlaneComponentsHealthy", "True")
                ? Optional.empty()
                : Optional.of("its KubeadmControlPlane does not report etcd and its components as healthy");
    }
}
