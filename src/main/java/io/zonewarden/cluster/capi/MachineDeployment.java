package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Base64;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What we keep of a MachineDeployment.
 *
 * @param observed whether its status describes its current generation
 * @param templateDomain "" unless its template names a failure domain
 * @param autoscaled by cluster-autoscaler
 * @param karpenter Karpenter's provider for Cluster API scales it
 * @param traits see {@link NodeTraits}
 * @param created when it first existed, in this cluster or in the one that it was moved from
 */
public record MachineDeployment(
        Key key,
        String uid,
        String clusterName,
        boolean paused,
        boolean deleting,
        boolean observed,
        int desired,
        int replicas,
        int upToDate,
        int available,
        Optional<Condition> availability,
        String templateDomain,
        Optional<Owner> owner,
        boolean autoscaled,
        boolean karpenter,
        Set<String> traits,
        Instant created) {
    private static final int MAX_LABEL = 63;
    private static final int FNV_OFFSET = 0x811c9dc5;
    private static final int FNV_PRIME = 0x01000193;

    public static MachineDeployment of(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        JsonNode spec = object.path("spec");
        JsonNode status = object.path("status");
        return new MachineDeployment(
                Key.of(object),
                Json.text(metadata, "uid"),
                Json.sharedText(spec, "clusterName"),
                Cluster.isPaused(object),
                metadata.hasNonNull("deletionTimestamp"),
                status.path("observedGeneration").asLong()
                        >= metadata.path("generation").asLong(),
                spec.path("replicas").asInt(1),
                status.path("replicas").asInt(),
                status.path(ApiVersion.of(object) == ApiVersion.V1BETA1 ? "updatedReplicas" : "upToDateReplicas")
                        .asInt(),
                status.path("availableReplicas").asInt(),
                Condition.find(object, "Available").map(Condition::abridged),
                Json.sharedText(spec.at("/template/spec"), "failureDomain"),
                Owner.of(metadata),
                metadata.path("annotations").has(Names.AUTOSCALER_MIN),
                metadata.path("labels").has("node.cluster.x-k8s.io/karpenter-member"),
                NodeTraits.ofPool(object),
                firstWritten(metadata));
    }

    /** What {@link Machine#pool} says on its Machines. */
    public String pool() {
        return poolNamed(key.name());
    }

    public static String poolNamed(String name) {
        return "MachineDeployment/" + labelOf(name);
    }

    public Key cluster() {
        return key.sibling(clusterName);
    }

    /** What {@link Machine#deployment} says on its Machines: its name, or Cluster API's hash of a long one. */
    public String label() {
        return labelOf(key.name());
    }

    private static String labelOf(String name) {
        if (name.length() <= MAX_LABEL) {
            return name;
        }
        int hash = FNV_OFFSET;
        for (byte next : name.getBytes(StandardCharsets.UTF_8)) {
            hash = (hash ^ (next & 0xff)) * FNV_PRIME;
        }
        byte[] bytes = ByteBuffer.allocate(Integer.BYTES).putInt(hash).array();
        return "hash_" + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes) + "_z";
    }

    /** clusterctl move creates an object anew, and puts its old managedFields back. */
    private static Instant firstWritten(JsonNode metadata) {
        return Stream.concat(
                        Stream.of(metadata.path("creationTimestamp")),
                        metadata.path("managedFields").valueStream().map(entry -> entry.path("time")))
                .flatMap(time -> Json.instant(time).stream())
                .min(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
    }
}
