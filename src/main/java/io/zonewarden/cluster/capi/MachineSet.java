package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.util.Optional;

/**
 * What we keep of a MachineSet.
 *
 * @param observed whether its status describes its current generation
 * @param movesMachines an in-place update has it hand its surplus Machines to another set, not delete them
 * @param receivesMachines it is that other set
 * @param template the Machine that it would create next, which has no name and no owner
 * @param revision the highest among a MachineDeployment's sets is its current one
 * @param blocked what it says of being unable to create Machines; else ""
 */
public record MachineSet(
        Key key,
        String uid,
        long generation,
        String clusterName,
        Optional<Owner> owner,
        boolean paused,
        boolean deleting,
        boolean observed,
        int desired,
        int available,
        boolean deletesNewestFirst,
        boolean createsMachines,
        boolean movesMachines,
        boolean receivesMachines,
        Machine template,
        Optional<Reference> infrastructureTemplate,
        long revision,
        String blocked) {

    private static final String IN_PLACE = "in-place-updates.internal.cluster.x-k8s.io/";

    public static MachineSet of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        JsonNode annotations = metadata.path("annotations");
        JsonNode spec = object.path("spec");
        JsonNode status = object.path("status");
        Key key = Key.of(object);
        long generation = metadata.path("generation").asLong();
        JsonNode order = spec.at(ApiVersion.of(object) == ApiVersion.V1BETA1 ? "/deletePolicy" : "/deletion/order");
        return new MachineSet(
                key,
                Json.text(metadata, "uid"),
                generation,
                Json.sharedText(spec, "clusterName"),
                Owner.of(metadata),
                Cluster.isPaused(object),
                metadata.hasNonNull("deletionTimestamp"),
                status.path("observedGeneration").asLong() >= generation,
                spec.path("replicas").asInt(1),
                status.path("availableReplicas").asInt(),
                Json.text(order).equals("Newest"),
                !Json.text(annotations, "cluster.x-k8s.io/disable-machine-create")
                        .equals("true"),
                !Json.text(annotations, IN_PLACE + "move-machines-to-machineset")
                        .isEmpty(),
                !Json.text(annotations, IN_PLACE + "receive-machines-from-machinesets")
                        .isEmpty(),
                Machine.of(spec.path("template"), key.namespace()),
                Reference.infrastructureOf(spec.path("template"), key.namespace()),
                annotations.path("machinedeployment.clusters.x-k8s.io/revision").asLong(),
                Condition.find(object, "ScalingUp")
                        .filter(scaling -> scaling.message().contains("blocked"))
                        .or(() -> Condition.find(object, "MachinesCreated").filter(Condition::isFalse))
                        .map(condition -> condition.abridged().message().replaceAll("\\s+", " "))
                        .orElse(""));
    }

    public Key cluster() {
        return key.sibling(clusterName);
    }

    /** What {@link Machine#pool} says on its Machines. */
    public String pool() {
        return owner.filter(found -> found.kind().equals("MachineDeployment"))
                .map(found -> MachineDeployment.poolNamed(found.name()))
                .orElse(template.deployment().isEmpty() ? "MachineSet/" + key.name() : template.pool());
    }

    public boolean owns(Machine machine) {
        return machine.owner().filter(owner -> owner.uid().equals(uid)).isPresent();
    }
}
