package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a Machine's status says of it and its Node.
 *
 * @param nodeName "" until a Node has joined
 * @param failed its status reports a terminal failure, and no Ready Node contradicts that
 * @param checkFailed a MachineHealthCheck has found it unhealthy
 * @param remediationAsked and has asked for its deletion, which a threshold or a remediation template can prevent
 * @param bootstrapped when its bootstrap data became ready, if it says
 * @param nodeFaulty its condition NodeHealthy is False, which is more than Unknown, and includes a Node under pressure
 * @param current Cluster API has looked at its Node since its spec last changed
 */
public record MachineHealth(
        String nodeName,
        boolean failed,
        boolean checkFailed,
        boolean remediationAsked,
        boolean nodeFaulty,
        NodeStatus node,
        Optional<Instant> bootstrapped,
        Optional<Instant> deletionBegan,
        LaunchFailure launchFailure,
        LaunchProgress launchProgress,
        boolean current) {

    static MachineHealth of(JsonNode machine) {
        JsonNode status = machine.path("status");
        JsonNode failure = status.has("deprecated") ? status.path("deprecated").path("v1beta1") : status;
        NodeStatus node = NodeStatus.ofMachine(machine);
        // Some providers never clear failureReason, though the instance has been started again.
        boolean contradicted = node.up() && node.since().isAfter(Instant.EPOCH);
        return new MachineHealth(
                Json.shortText(status.path("nodeRef"), "name"),
                !contradicted
                        && (Json.text(status, "phase").equals("Failed")
                                || failure.hasNonNull("failureReason")
                                || failure.hasNonNull("failureMessage")),
                Condition.is(machine, "HealthCheckSucceeded", "False"),
                Condition.is(machine, "OwnerRemediated", "False"),
                Condition.is(machine, "NodeHealthy", "False"),
                node,
                Condition.find(machine, "BootstrapConfigReady")
                        .or(() -> Condition.find(machine, "BootstrapReady"))
                        .filter(Condition::isTrue)
                        .map(Condition::since),
                Optional.of(machine.at("/metadata/deletionTimestamp"))
                        .filter(Json::isSet)
                        .map(time -> Json.instant(time).orElse(Instant.EPOCH)),
                node.state() == NodeStatus.State.AWAITED ? LaunchFailure.of(machine) : LaunchFailure.NONE,
                node.joining() ? LaunchProgress.of(machine) : LaunchProgress.NONE,
                isCurrent(machine));
    }

    private static boolean isCurrent(JsonNode machine) {
        JsonNode status = machine.path("status");
        long generation = machine.at("/metadata/generation").asLong();
        // Cluster API leaves the condition untouched while it has no connection to the workload cluster.
        JsonNode observer = Stream.of(status, status.path("v1beta2"))
                .flatMap(holder -> holder.path("conditions").valueStream())
                .filter(condition ->
                        Json.text(condition, "type").equals("NodeReady") && condition.has("observedGeneration"))
                .findFirst()
                .orElse(status);
        return !status.isEmpty() && observer.path("observedGeneration").asLong(generation) >= generation;
    }

    public boolean hasNode() {
        return !nodeName.isEmpty();
    }

    /** Just as a MachineSet judges it when it scales down: a Node in an unknown state gets the benefit of the doubt. */
    public boolean knownUnhealthy() {
        return !hasNode() || nodeFaulty || checkFailed;
    }

    /** A health check or its provider has given up on it, which is more than a timeout of ours. */
    public boolean givenUp() {
        return checkFailed || launchFailure.confirmed();
    }

    public MachineHealth withNode(NodeStatus other) {
        return with(failed, other, deletionBegan, launchFailure);
    }

    public MachineHealth with(boolean hasFailed, NodeStatus other, Optional<Instant> deleted, LaunchFailure failure) {
        return new MachineHealth(
                nodeName,
                hasFailed,
                checkFailed,
                remediationAsked,
                nodeFaulty,
                other,
                bootstrapped,
                deleted,
                failure,
                launchProgress,
                current);
    }
}
