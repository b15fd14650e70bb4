package io.zonewarden.resilience.disruption;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.DrainTimeouts;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** One write to one Machine. It happens only if the Machine is still as the planner saw it. */
public sealed interface Action {
    Machine machine();

    /** Through Cluster API, so that the Node is drained and PodDisruptionBudgets apply. */
    record Delete(Machine machine) implements Action {
        /** MachineDrainRules may select by the label that a detachment took. A dead Node has little left to drain. */
        Optional<ObjectNode> patchBefore(JsonNode stored) {
            return Optional.ofNullable(Detachment.labels(machine).get(Detachment.TOPOLOGY_POOL))
                    .filter(pool -> machine.node().up()
                            && !stored.at("/metadata/labels").has(Detachment.TOPOLOGY_POOL))
                    .map(pool -> {
                        ObjectNode patch = Json.object();
                        patch.withObject("/metadata/labels").put(Detachment.TOPOLOGY_POOL, pool);
                        return patch;
                    });
        }
    }

    sealed interface Patch extends Action {
        /** The merge patch for the Machine as it is stored. */
        ObjectNode patch(JsonNode stored, Cluster cluster);
    }

    /** @param annotations an empty value removes one */
    record Annotate(Machine machine, Map<String, String> annotations) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            return annotating(annotations);
        }

        boolean marksForDeletion() {
            return !annotations.getOrDefault(Names.DELETE_MACHINE, "").isEmpty();
        }
    }

    record Hold(Machine machine, Holds.Reason reason, Instant since) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            return annotating(Holds.holding(machine, reason, since));
        }
    }

    /**
     * Raises the Machine's generation, so that its status shows when Cluster API has looked at it again. Only a change to
     * the spec does that, and one more second for the deletion of its Node is the least that can be changed.
     */
    record Recheck(Machine machine, String mark) implements Patch {
        private static final int FOR_EVER = 1_000_000_000;

        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            ObjectNode patch = annotating(Map.of(Marks.RECHECK, mark));
            long seconds = Durations.parse(Json.text(stored.at("/spec/nodeDeletionTimeout")))
                    .map(Duration::toSeconds)
                    .orElse(stored.at("/spec/deletion/nodeDeletionTimeoutSeconds")
                            .asLong(10));
            long longer = seconds == 0 ? FOR_EVER : seconds + 1;
            if (cluster.version() == ApiVersion.V1BETA1) {
                patch.withObject("/spec").put("nodeDeletionTimeout", longer + "s");
            } else {
                patch.withObject("/spec/deletion").put("nodeDeletionTimeoutSeconds", longer);
            }
            return patch;
        }
    }

    /** Its MachineSet would have passed these on. */
    record SetTimeouts(Machine machine, DrainTimeouts timeouts) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            return timeouts.patch(cluster.version());
        }
    }

    /** See {@link AutoscalerCount}. */
    record SetSecondOwner(Machine machine, Optional<MachineSet> set) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            ObjectNode patch = Json.object();
            ArrayNode owners = repeatOwners(patch, stored).removeIf(Owner::isSecond);
            set.ifPresent(it -> new Owner("MachineSet", it.key().name(), it.uid()).addTo(owners, cluster.version()));
            return patch;
        }
    }

    /** Without an owner it would outlive its Cluster, whose deletion waits for it. */
    record Adopt(Machine machine) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            return controlledBy(
                    Json.object(),
                    stored,
                    cluster,
                    new Owner("Cluster", cluster.key().name(), cluster.uid()));
        }
    }

    /**
     * Takes a Machine out of its MachineSet, which then creates another. The Cluster must become its controller in the
     * same write: the API server then refuses a stale apply by the MachineSet, and the Machine outlives that set.
     */
    record Detach(Machine machine, Detachment detachment, Map<String, String> annotations) implements Patch {
        static Detach of(Candidate candidate, ClusterState state, Map<String, String> annotations) {
            MachineSet set = state.sets().of(candidate.machine()).orElseThrow();
            return new Detach(
                    candidate.machine(),
                    Detachment.from(set, candidate.cause(), candidate.to(), state.now()),
                    annotations);
        }

        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            ObjectNode patch = annotating(annotations);
            ObjectNode taken = stored.withObject("/metadata/labels")
                    .deepCopy()
                    .retain(Names.TEMPLATE_HASH, Detachment.TOPOLOGY_POOL);
            // A ClusterClass's health check selects by this label, and an original that nobody holds is that check's to
            // judge.
            if (detachment.cause().keepsOriginal()
                    && annotations.isEmpty()
                    && Holds.isFree(machine)
                    && !machine.deleting()) {
                taken.remove(Detachment.TOPOLOGY_POOL);
            }
            patch.withObject("/metadata/annotations").put(Marks.DETACHED, detachment.write(taken));
            taken.fieldNames()
                    .forEachRemaining(patch.withObject("/metadata/labels").put(Marks.DETACHED, "true")::putNull);
            return controlledBy(
                    patch, stored, cluster, new Owner("Cluster", cluster.key().name(), cluster.uid()));
        }
    }

    /** Lets its health check see a Machine that is still detached. */
    record Release(Machine machine) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            ObjectNode patch = annotating(Holds.releasing(machine));
            Optional.ofNullable(Detachment.labels(machine).get(Detachment.TOPOLOGY_POOL))
                    .ifPresent(pool -> patch.withObject("/metadata/labels").put(Detachment.TOPOLOGY_POOL, pool));
            return patch;
        }
    }

    record GiveBack(Machine machine, MachineSet set, Map<String, String> annotations) implements Patch {
        @Override
        public ObjectNode patch(JsonNode stored, Cluster cluster) {
            ObjectNode patch = annotating(annotations);
            patch.withObject("/metadata/annotations").putNull(Marks.DETACHED);
            Detachment.labels(machine)
                    .forEach(patch.withObject("/metadata/labels").putNull(Marks.DETACHED)::put);
            return controlledBy(
                    patch, stored, cluster, new Owner("MachineSet", set.key().name(), set.uid()));
        }
    }

    /** Has its MachineSet delete this Machine before any other. An empty mark withdraws that. */
    static Patch markForDeletion(Machine machine, String mark) {
        return new Annotate(machine, Map.of(Names.DELETE_MACHINE, mark));
    }

    private static ObjectNode annotating(Map<String, String> annotations) {
        ObjectNode patch = Json.object();
        annotations.forEach(
                (name, value) -> patch.withObject("/metadata/annotations").put(name, value.isEmpty() ? null : value));
        return patch;
    }

    private static ObjectNode controlledBy(ObjectNode patch, JsonNode stored, Cluster cluster, Owner controller) {
        controller.takeControl(repeatOwners(patch, stored), cluster.version());
        return patch;
    }

    /** A merge patch replaces a list whole. */
    private static ArrayNode repeatOwners(ObjectNode patch, JsonNode stored) {
        ArrayNode owners = patch.withArray("/metadata/ownerReferences");
        stored.at("/metadata/ownerReferences").forEach(owners::add);
        return owners;
    }
}
