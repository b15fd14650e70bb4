package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What we keep of a Machine. Absent text is "". One under admission has no UID, and may have no name.
 *
 * @param domain its {@code spec.failureDomain}
 * @param deployment the label that names its MachineDeployment; a key, since long names are hashed
 * @param nodeFaulty its condition NodeHealthy is False, which is more than Unknown, and includes a Node under pressure
 * @param annotations only those that we read, and those cut to a bounded length
 * @param zone where it really is, or is about to be: its domain, else what its status, its providerID or its Node's
 *     label tells. "" when nothing does
 * @param detached we have taken it out of its MachineSet, so it counts in no pool
 */
public record Machine(
        Key key,
        String uid,
        String clusterName,
        String domain,
        Role role,
        String deployment,
        Optional<Owner> owner,
        String version,
        Instant created,
        boolean deleting,
        boolean outdated,
        boolean hasProviderId,
        boolean hasBootstrapData,
        boolean nodeFaulty,
        MachineHealth health,
        Map<String, String> annotations,
        String zone,
        boolean detached) {
    public static final String DETACHED = "zonewarden.io/detached";
    public static final String OBSERVED_ZONE = "zonewarden.io/observed-zone";

    private static final Pattern PROVIDER_ID = Pattern.compile("(?:aws:///|gce://[^/]+/)([^/]{1,256})/[^/]+");
    private static final String IN_PLACE_UPDATE = "in-place-updates.internal.cluster.x-k8s.io/update-in-progress";
    private static final String PENDING_MOVE = "in-place-updates.internal.cluster.x-k8s.io/pending-acknowledge-move";
    private static final Set<String> KEPT_ANNOTATIONS = Set.of(
            Names.DELETE_MACHINE,
            Names.PAUSED,
            Names.SKIP_REMEDIATION,
            IN_PLACE_UPDATE,
            PENDING_MOVE,
            DETACHED,
            OBSERVED_ZONE,
            "zonewarden.io/domains",
            "zonewarden.io/hold-expired",
            "zonewarden.io/mode",
            "zonewarden.io/move-failed",
            "zonewarden.io/reservation",
            "zonewarden.io/stay",
            "zonewarden.io/steered-from");

    /** Room for a list of a hundred domains. */
    private static final int MAX_ANNOTATION = 2_048;

    public enum Role {
        CONTROL_PLANE,
        WORKER,
        /** Its MachinePool decides where it runs. */
        MACHINE_POOL
    }

    public static Machine of(JsonNode object) {
        return of(object, Key.of(object).namespace());
    }

    /** For an object that may not name its namespace. */
    public static Machine of(JsonNode object, String namespace) {
        JsonNode metadata = object.path("metadata");
        JsonNode spec = object.path("spec");
        JsonNode status = object.path("status");
        return new Machine(
                new Key(namespace, Json.shortText(metadata, "name")),
                Json.shortText(metadata, "uid"),
                Json.sharedText(spec, "clusterName"),
                Json.sharedText(spec, "failureDomain"),
                role(metadata),
                Json.sharedText(metadata.path("labels"), Names.DEPLOYMENT_NAME),
                Owner.of(metadata),
                Json.sharedText(spec, "version"),
                Json.instant(metadata.path("creationTimestamp")).orElse(Instant.EPOCH),
                metadata.hasNonNull("deletionTimestamp"),
                Condition.is(object, "UpToDate", "False"),
                !Json.text(spec, "providerID").isEmpty(),
                !Json.text(spec.path("bootstrap"), "dataSecretName").isEmpty()
                        || status.path("bootstrapReady").booleanValue()
                        || status.at("/initialization/bootstrapDataSecretCreated")
                                .booleanValue(),
                Condition.is(object, "NodeHealthy", "False"),
                MachineHealth.of(object),
                annotations(metadata.path("annotations")),
                zone(object),
                isDetached(object));
    }

    /** As it would be if its Node were in this state. */
    public Machine withNode(NodeStatus node) {
        MachineHealth other = new MachineHealth(
                health.nodeName(),
                health.failed(),
                health.checkFailed(),
                node,
                health.bootstrapped(),
                health.deletionBegan(),
                health.launchFailure());
        return new Machine(
                key,
                uid,
                clusterName,
                domain,
                role,
                deployment,
                owner,
                version,
                created,
                deleting,
                outdated,
                hasProviderId,
                hasBootstrapData,
                nodeFaulty,
                other,
                annotations,
                zone,
                detached);
    }

    public Key cluster() {
        return key.sibling(clusterName);
    }

    /** The name of the Machines that it is spread against. It is written into records, so it must not change. */
    public String pool() {
        if (role != Role.WORKER) {
            return controlPlane() ? "control-plane" : "MachinePool/";
        }
        if (!deployment.isEmpty()) {
            return "MachineDeployment/" + deployment;
        }
        return owner.map(found -> found.kind() + "/" + found.name()).orElse("workers");
    }

    /** When its provider could first have launched it, if it has bootstrap data by now. */
    public Instant launchable() {
        return health.bootstrapped().filter(created::isBefore).orElse(created);
    }

    public boolean controlPlane() {
        return role == Role.CONTROL_PLANE;
    }

    public String annotation(String name) {
        return annotations.getOrDefault(name, "");
    }

    public boolean paused() {
        return annotations.containsKey(Names.PAUSED);
    }

    public boolean markedForDeletion() {
        return annotations.containsKey(Names.DELETE_MACHINE);
    }

    public boolean updatingInPlace() {
        return annotations.containsKey(IN_PLACE_UPDATE);
    }

    /** It has moved to another MachineSet, whose replicas do not include it yet. */
    public boolean moveUnacknowledged() {
        return annotations.containsKey(PENDING_MOVE);
    }

    /** Just as a MachineSet judges it when it scales down: a Node in an unknown state gets the benefit of the doubt. */
    public boolean knownUnhealthy() {
        return !health.hasNode() || nodeFaulty || health.checkFailed();
    }

    /** Beyond doubt. */
    public boolean healthy() {
        return !knownUnhealthy() && health.nodeHealthy() && !health.failed();
    }

    /**
     * Whoever may patch a Machine can write our label, so it is only a claim. We detach nothing but workers, and make
     * their Cluster their controller, which takes the right to delete them.
     */
    private static boolean isDetached(JsonNode object) {
        JsonNode metadata = object.path("metadata");
        return Json.text(metadata.path("labels"), DETACHED).equals("true")
                && role(metadata) == Role.WORKER
                && Owner.of(metadata)
                        .filter(owner -> owner.kind().equals("Cluster")
                                && owner.name().equals(Json.text(object.at("/spec/clusterName"))))
                        .isPresent();
    }

    private static String zone(JsonNode object) {
        JsonNode spec = object.path("spec");
        String domain = Json.sharedText(spec, "failureDomain");
        if (!domain.isEmpty()) {
            return domain;
        }
        Matcher providerId = PROVIDER_ID.matcher(Json.text(spec, "providerID"));
        return Stream.of(
                        Json.sharedText(object.path("status"), "failureDomain"),
                        providerId.matches() ? providerId.group(1) : "",
                        Json.sharedText(object.at("/metadata/annotations"), OBSERVED_ZONE))
                .filter(zone -> !zone.isEmpty())
                .findFirst()
                .orElse("");
    }

    private static Role role(JsonNode metadata) {
        JsonNode labels = metadata.path("labels");
        boolean pooled = labels.has(Names.POOL_NAME)
                || metadata.path("ownerReferences")
                        .valueStream()
                        .anyMatch(owner -> Json.text(owner, "kind").equals("MachinePool"));
        if (pooled) {
            return Role.MACHINE_POOL;
        }
        return labels.has(Names.CONTROL_PLANE) ? Role.CONTROL_PLANE : Role.WORKER;
    }

    private static Map<String, String> annotations(JsonNode all) {
        Map<String, String> kept = new HashMap<>();
        for (Map.Entry<String, JsonNode> annotation : all.properties()) {
            String name = annotation.getKey();
            if (KEPT_ANNOTATIONS.contains(name)) {
                kept.put(name, Text.truncate(Json.text(annotation.getValue()), MAX_ANNOTATION));
            }
        }
        return Map.copyOf(kept);
    }
}
