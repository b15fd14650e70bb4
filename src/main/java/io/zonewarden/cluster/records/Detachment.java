package io.zonewarden.cluster.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.platform.json.Json;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/**
 * Why a Machine is out of its MachineSet, and how to give it back. It is an annotation on the Machine, and holds names
 * and no UIDs, so that it means the same after {@code clusterctl move}.
 *
 * @param to the domain that its replacement must go to, or ""
 */
public record Detachment(Cause cause, Instant since, String machineSet, String to) {
    /** Cluster API holds a topology's upgrade back for every Machine of an old version that has this label, whoever owns it. */
    public static final String TOPOLOGY_POOL = "topology.cluster.x-k8s.io/deployment-name";

    public enum Cause {
        OUTAGE("Outage"),
        /** It is dead, though its domain is not known to be. */
        UNHEALTHY("Unhealthy"),
        SHIFT("Shift"),
        FAILED_LAUNCH("FailedLaunch"),
        DRAIN("Drain"),
        REBALANCE("Rebalance"),
        /** A worker goes back to the domain that lost one. */
        RESTORE("Restore");

        private final String text;

        Cause(String text) {
            this.text = text;
        }

        public String text() {
            return text;
        }

        /** A surge move, as opposed to the replacement of a Machine that does not work. */
        public boolean isMove() {
            return this == DRAIN || this == REBALANCE || this == RESTORE;
        }

        /** The Machine had worked, and is kept in case it comes back. */
        public boolean keepsOriginal() {
            return this == OUTAGE || this == UNHEALTHY || this == SHIFT;
        }

        /** Whether the policy asks for this of the Machine. Under Hold, what Replace began is seen through. */
        public boolean isAskedFor(PlacementPolicy policy, Machine machine) {
            return switch (this) {
                case OUTAGE, UNHEALTHY, FAILED_LAUNCH ->
                    machine.detached()
                            ? policy.outage().holds()
                            : policy.outage().replaces();
                case SHIFT ->
                    machine.detached()
                            ? policy.outage().holds()
                            : policy.shiftOf(machine.zone()).isPresent();
                case DRAIN -> policy.domain(machine.zone()).drain();
                case REBALANCE -> policy.rebalance();
                case RESTORE -> policy.outage().replaces();
            };
        }
    }

    public static Detachment from(MachineSet set, Cause cause, String to, Instant now) {
        return new Detachment(
                cause, now.truncatedTo(ChronoUnit.SECONDS), set.key().name(), to);
    }

    /** Empty for a Machine that is not detached, or whose annotation cannot be read. */
    public static Optional<Detachment> of(Machine machine) {
        if (!machine.detached()) {
            return Optional.empty();
        }
        JsonNode stored = stored(machine);
        return Arrays.stream(Cause.values())
                .filter(cause -> cause.text.equals(Json.text(stored, "reason")))
                .findFirst()
                // One that has a Node did launch, whatever its mark says, and may hold data.
                .map(cause -> cause == Cause.FAILED_LAUNCH && machine.health().hasNode() ? Cause.OUTAGE : cause)
                .flatMap(cause -> Json.instant(stored.path("since"))
                        .map(since -> new Detachment(
                                cause, since, Json.text(stored, "machineSet"), Json.text(stored, "to"))));
    }

    /** The pool that the Machine was in. */
    public String poolOf(Machine machine) {
        return machine.deployment().isEmpty() ? "MachineSet/" + machineSet : machine.pool();
    }

    /** The labels that were taken off. */
    public static Map<String, String> labels(Machine machine) {
        return Json.stringMap(stored(machine).path("labels"));
    }

    public String write(ObjectNode labels) {
        ObjectNode mark = Json.object()
                .put("reason", cause.text)
                .put("since", since.toString())
                .put("machineSet", machineSet);
        if (!to.isEmpty()) {
            mark.put("to", to);
        }
        return mark.set("labels", labels).toString();
    }

    private static JsonNode stored(Machine machine) {
        try {
            return Json.parse(machine.annotation(Marks.DETACHED));
        } catch (UncheckedIOException notJson) {
            return Json.object();
        }
    }
}
