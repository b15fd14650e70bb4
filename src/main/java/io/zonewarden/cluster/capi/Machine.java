package io.zonewarden.cluster.capi;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * What we keep of a Machine. Absent text is "". One under admission has no UID, and may have no name.
 *
 * @param domain its {@code spec.failureDomain}
 * @param etcd it is labelled as a member of etcd, as EKS Anywhere and Rancher do
 * @param deployment the label that names its MachineDeployment; a key, since long names are hashed
 * @param hasSecondOwner a MachineSet that does not control it
 * @param annotations only those that we read, and those cut to a bounded length
 * @param zone where it really is, or is about to be: its domain, else what its status, its providerID or its Node's
 *     label tells. "" when nothing does
 */
public record Machine(
        Key key,
        String uid,
        String clusterName,
        String domain,
        Role role,
        boolean etcd,
        String deployment,
        Optional<Owner> owner,
        boolean hasSecondOwner,
        String version,
        Instant created,
        boolean outdated,
        boolean hasProviderId,
        boolean hasBootstrapData,

        MachineHealth health,
        DrainTimeouts drainTimeouts,
        Map<String, String> annotations,
        String zone,
        Membership membership) {

    static final String IN_PLACE_UPDATE = "in-place-updates.internal.cluster.x-k8s.io/update-in-progress";
    static final String PENDING_MOVE = "in-place-updates.internal.cluster.x-k8s.io/pending-acknowledge-move";

    /** Every deleted Machine's Node is down for a moment before it goes. One that stays down for this long is stuck. */
    private static final Duration ORDINARY_DELETION = Duration.ofMinutes(2);

    /** A host whose rack has died is said to be under way for ever. */
    private static final Duration LONGEST_LAUNCH = Duration.ofHours(2);

    public enum Role {
        CONTROL_PLANE,
        WORKER,
        /** Its MachinePool decides where it runs. */
        MACHINE_POOL
    }

    public enum Membership {
        MEMBER,
        /** We have taken it out of its MachineSet. */
        DETACHED,
        /** It was detached, and has lost its owner, as in a restore from a backup. */
        ORPHANED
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
                MachineFields.role(metadata),
                metadata.path("labels").has("cluster.x-k8s.io/etcd-cluster")
                        || Json.text(metadata.path("labels"), "rke.cattle.io/etcd-role")
                                .equals("true"),
                Json.sharedText(metadata.path("labels"), Names.DEPLOYMENT_NAME),
                Owner.of(metadata),
                metadata.path("ownerReferences").valueStream().anyMatch(Owner::isSecond),
                Json.sharedText(spec, "version"),
                Json.instant(metadata.path("creationTimestamp")).orElse(Instant.EPOCH),
                Condition.is(object, "UpToDate", "False"),
                !Json.text(spec, "providerID").isEmpty(),
                !Json.text(spec.path("bootstrap"), "dataSecretName").isEmpty()
                        || status.path("bootstrapReady").booleanValue()
                        || status.at("/initialization/bootstrapDataSecretCreated")
                                .booleanValue(),
                MachineHealth.of(object),
                DrainTimeouts.of(spec),
                MachineFields.annotations(metadata.path("annotations")),
                MachineFields.zone(object),
                MachineFields.membership(object));
    }

    /** The same Machine, by what is known of it from elsewhere or is only supposed. */
    public Machine with(String otherZone, MachineHealth otherHealth) {
        return new Machine(
                key,
                uid,
                clusterName,
                domain,
                role,
                etcd,
                deployment,
                owner,
                hasSecondOwner,
                version,
                created,
                outdated,
                hasProviderId,
                hasBootstrapData,
                otherHealth,
                drainTimeouts,
                annotations,
                otherZone,
                membership);
    }

    public Machine withNode(NodeStatus node) {
        return with(zone, health.withNode(node));
    }

    public String name() {
        return key.name();
    }

    public NodeStatus node() {
        return health.node();
    }

    /** It counts in no pool. */
    public boolean detached() {
        return membership == Membership.DETACHED;
    }

    public boolean deleting() {
        return health.deletionBegan().isPresent();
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

    public boolean stays() {
        return annotations.containsKey(Marks.STAY)
                && !annotation(Marks.STAY).strip().equalsIgnoreCase("false");
    }

    /** When we marked it for a scale-down. Whoever else marks it overwrites the value, and the mark is then theirs. */
    public Optional<Instant> markedByUsAt() {
        String mark = annotation(Names.DELETE_MACHINE);
        return mark.startsWith(Marks.PREFIX) ? Times.parse(mark.substring(Marks.PREFIX.length())) : Optional.empty();
    }

    public boolean markedByUs() {
        return markedByUsAt().isPresent();
    }

    /** Its Node is Ready, and its provider has not given up on it. */
    public boolean works() {
        return node().up() && !health.failed();
    }

    /** It works, and neither a health check nor a deletion is about to take it. So it counts towards its pool. */
    public boolean isReady() {
        return works() && !health.checkFailed() && !deleting();
    }

    /** It is on its way to working for the first time. */
    public boolean joining() {
        return !deleting() && !health.failed() && node().joining();
    }

    /** Its Node is down, and not just because the Machine is being deleted. */
    public boolean isDead(Instant now) {
        Instant began = health.deletionBegan().orElse(null);
        if (!node().down() || began == null) {
            return node().down();
        }
        // Times are whole seconds, and a quick deletion takes its Node along within the same one.
        if (node().state() == NodeStatus.State.MISSING) {
            return node().since().isBefore(began)
                    || (health.checkFailed() && node().since().equals(began));
        }
        return !node().since().isAfter(began) || node().since().isBefore(now.minus(ORDINARY_DELETION));
    }

    /** Its Node has been down for so long. */
    public boolean isDownFor(Duration time, Instant now) {
        return node().down() && !node().since().plus(time).isAfter(now);
    }

    /** It is being deleted while its Node is dead, so nothing should wait for it to go. */
    public boolean deletionMayHang() {
        return deleting() && node().down();
    }

    /** Whether its provider could have launched it by then. No domain is to blame while it waits for bootstrap data. */
    public boolean launchedBy(Instant time) {
        Instant launchable = health.bootstrapped().filter(created::isBefore).orElse(created);
        return (hasBootstrapData || hasProviderId || node().registered()) && !launchable.isAfter(time);
    }

    /** Its provider says that its launch is under way, or a launch that took longer than the timeout has only just ended. */
    public boolean isProvisioning(Duration timeout, Instant now) {
        LaunchProgress progress = health.launchProgress();
        Instant lastStep =
                node().registered() ? node().since() : progress.provisioned().orElse(Instant.EPOCH);
        return joining()
                && !launchedBy(now.minus(LONGEST_LAUNCH))
                && (progress.underWay()
                        || (launchedBy(lastStep.minus(timeout))
                                && lastStep.plus(timeout).isAfter(now)));
    }

    /** A Machine that has had a Ready Node did launch, whatever happened to it afterwards. */
    public boolean failedToLaunch(Duration timeout, Instant now) {
        boolean overdue = !deleting() && launchedBy(now.minus(timeout)) && !isProvisioning(timeout, now);
        return (health.failed() && node().state() == NodeStatus.State.AWAITED)
                || (node().joining() && (overdue || (health.givenUp() && launchedBy(now))));
    }
}
