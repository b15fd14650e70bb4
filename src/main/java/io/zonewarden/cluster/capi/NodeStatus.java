package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * How a Machine's Node is doing.
 *
 * @param since when it entered that state; the epoch when nobody says
 */
public record NodeStatus(State state, Instant since) {
    /** Cluster API's ways of saying that it could not look at the Node. */
    private static final Set<String> NOT_INSPECTED =
            Set.of("ConnectionDown", "InspectionFailed", "InternalError", "NodeInspectionFailed");

    private static final Duration CLOCK_SKEW = Duration.ofSeconds(2);
    private static final Duration STATUS_LAG = Duration.ofSeconds(30);

    private static final Duration YOUNG = Duration.ofMinutes(15);

    public enum State {
        /** No Node has registered yet. */
        AWAITED,
        /** Registered, and not yet Ready for the first time. */
        STARTING,
        READY,
        /** Ready, but unschedulable. */
        CORDONED,
        NOT_READY,
        /** It had registered, and is gone. */
        MISSING,
        /** It had registered, and Cluster API cannot see it. */
        UNSEEN
    }

    public static NodeStatus ofNode(JsonNode node) {
        Instant created = Json.instant(node.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH);
        // A kubelet registers its Node as not Ready, so a first transition is no later than the Node's creation.
        return Condition.find(node, "Ready")
                .map(ready -> ready.isTrue()
                        ? new NodeStatus(
                                node.at("/spec/unschedulable").booleanValue() ? State.CORDONED : State.READY,
                                ready.since())
                        : notReady(ready, Optional.of(created.plus(CLOCK_SKEW))))
                .orElse(new NodeStatus(State.STARTING, created));
    }

    /** Second hand, from a Machine's node reference and conditions, which do not show a cordon. */
    static NodeStatus ofMachine(JsonNode machine) {
        if (Json.text(machine.at("/status/nodeRef/name")).isEmpty()) {
            return new NodeStatus(State.AWAITED, Instant.EPOCH);
        }
        return Condition.find(machine, "NodeReady")
                .or(() -> Condition.find(machine, "NodeHealthy"))
                .map(ready -> mirrored(ready, machine))
                .orElse(new NodeStatus(State.READY, Instant.EPOCH));
    }

    private static NodeStatus mirrored(Condition ready, JsonNode machine) {
        if (ready.isTrue()) {
            return new NodeStatus(State.READY, ready.since());
        }
        if (NOT_INSPECTED.contains(ready.reason())) {
            return new NodeStatus(State.UNSEEN, ready.since());
        }
        if (ready.reason().equals("NodeDeleted") || ready.reason().equals("NodeNotFound")) {
            return new NodeStatus(State.MISSING, ready.since());
        }
        return notReady(
                ready,
                Json.instant(machine.at("/status/lastUpdated"))
                        .filter(changed -> isRegistration(changed, ready, machine))
                        .map(joined -> joined.plus(STATUS_LAG)));
    }

    /** The phase changes to Running when the Node registers. Later changes, as to Updating or Deleting, reset that time. */
    private static boolean isRegistration(Instant phaseChanged, Condition ready, JsonNode machine) {
        boolean young = Json.instant(machine.at("/metadata/creationTimestamp"))
                .filter(created -> ready.since().isAfter(created.plus(YOUNG)))
                .isEmpty();
        return young
                || (Json.text(machine.at("/status/phase")).equals("Running")
                        && !phaseChanged.isAfter(ready.since().plus(STATUS_LAG)));
    }

    private static NodeStatus notReady(Condition ready, Optional<Instant> registeredBy) {
        boolean neverReady = ready.isFalse()
                && ready.since().isAfter(Instant.EPOCH)
                && registeredBy.filter(time -> !ready.since().isAfter(time)).isPresent();
        return new NodeStatus(neverReady ? State.STARTING : State.NOT_READY, ready.since());
    }

    /** On its way to being Ready for the first time. */
    public boolean joining() {
        return state == State.AWAITED || state == State.STARTING;
    }

    /** Ready, whether cordoned or not. */
    public boolean up() {
        return state == State.READY || state == State.CORDONED;
    }

    public boolean down() {
        return state == State.NOT_READY || state == State.MISSING;
    }

    public boolean registered() {
        return state != State.AWAITED && state != State.MISSING;
    }
}
