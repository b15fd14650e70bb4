package io.zonewarden.zonalpool;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.resilience.disruption.MoveBlockers;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A view of a Deployment or MachineDeployment that a pool owns.
 *
 * @param below a MachineDeployment's sets and Machines. Its status lags behind these, and does not say why it cannot grow
 */
record Child(JsonNode object, Pool below) {
    /** The digest of all that the pool last asked of the child, less its replicas. */
    static final String TEMPLATE_HASH = "zonewarden.io/template-hash";

    Child(JsonNode object) {
        this(object, Pool.empty(""));
    }

    Key key() {
        return Key.of(object);
    }

    String name() {
        return key().name();
    }

    String uid() {
        return Json.text(object.at("/metadata/uid"));
    }

    String resourceVersion() {
        return Json.text(object.at("/metadata/resourceVersion"));
    }

    long generation() {
        return object.at("/metadata/generation").asLong();
    }

    /** One that is being adopted has no annotation yet. A Deployment that was withdrawn from still has the label. */
    String domain() {
        String named = Json.text(object.at("/metadata/annotations"), ChildNames.DOMAIN);
        if (!named.isEmpty()) {
            return named;
        }
        return ChildKind.of(object) == ChildKind.MACHINE_DEPLOYMENT
                ? Json.text(object.at("/spec/template/spec/failureDomain"))
                : Json.text(object.at("/spec/selector/matchLabels"), ChildNames.DOMAIN);
    }

    /** Of Kubernetes, as Cluster API stores it. */
    String version() {
        return Json.text(object.at("/spec/template/spec/version")).replaceFirst("^(?=\\d)", "v");
    }

    /** Whether it has the annotation, and not from an apply of ours. */
    boolean hasAnothersAnnotation(String name) {
        return object.at("/metadata/annotations").has(name)
                && object.at("/metadata/managedFields")
                        .valueStream()
                        .filter(entry -> Json.text(entry, "manager").equals(Children.FIELD_MANAGER))
                        .noneMatch(entry ->
                                entry.at("/fieldsV1/f:metadata/f:annotations").has("f:" + name));
    }

    String templateHash() {
        return Json.text(object.at("/metadata/annotations"), TEMPLATE_HASH);
    }

    boolean deleting() {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    boolean paused() {
        return Cluster.isPaused(object);
    }

    int desired() {
        return object.at("/spec/replicas").asInt(1);
    }

    int replicas() {
        return object.at("/status/replicas").asInt();
    }

    boolean empty() {
        return desired() == 0 && replicas() == 0;
    }

    int ready() {
        return object.at("/status/readyReplicas").asInt();
    }

    int available() {
        return object.at("/status/availableReplicas").asInt();
    }

    /** Its replicas that work, as nearly up to date as can be known. */
    int working() {
        return count(MoveBlockers::isSound).orElseGet(this::available);
    }

    /** Its replicas whose Nodes cannot be seen, and which may well work. */
    int unseen() {
        return count(machine ->
                        !machine.health().knownUnhealthy() && machine.node().state() == NodeStatus.State.UNSEEN)
                .orElse(0);
    }

    /** Its replicas that a scale-down chooses among, once those that are known to be useless have gone. */
    int inService() {
        return count(machine -> !machine.health().knownUnhealthy()).orElseGet(this::available);
    }

    /** Its replicas that have been scaled away, and are still there. One whose deletion may hang holds up no other. */
    int leaving() {
        int hanging =
                (int) below.machines().stream().filter(Machine::deletionMayHang).count();
        return Math.max(0, Math.max(replicas(), below.machines().size()) - hanging - desired());
    }

    /** Whether its status describes its current spec. */
    boolean observed() {
        return object.at("/status/observedGeneration").asLong() >= generation()
                && below.sets().stream().allMatch(MachineSet::observed);
    }

    /** Whether it runs exactly this many replicas, all available, and is neither rolling nor scaling. */
    boolean isSteadyAt(int count) {
        int upToDate = ChildKind.of(object) == ChildKind.MACHINE_DEPLOYMENT
                ? MachineDeployment.of(object).upToDate()
                : object.at("/status/updatedReplicas").asInt();
        return !deleting()
                && observed()
                && !rolling()
                && desired() == count
                && replicas() == count
                && upToDate >= count
                && available() >= count;
    }

    /** Cluster API's reason for not creating the Machines that are missing. */
    Optional<String> blocked() {
        return below.sets().stream()
                .filter(set -> !set.blocked().isEmpty()
                        && below.machines().stream().filter(set::owns).count() < set.desired())
                .map(MachineSet::blocked)
                .findFirst();
    }

    private boolean rolling() {
        long latest = below.latestSet().map(MachineSet::revision).orElse(0L);
        return below.sets().stream()
                .filter(set -> set.revision() < latest)
                .anyMatch(set -> set.desired() > 0 || below.machines().stream().anyMatch(set::owns));
    }

    /** How many such Machines are not being deleted. Empty without a MachineSet, as for a Deployment. */
    private Optional<Integer> count(Predicate<Machine> counted) {
        return below.sets().isEmpty()
                ? Optional.empty()
                : Optional.of((int) below.machines().stream()
                        .filter(machine -> !machine.deleting() && counted.test(machine))
                        .count());
    }
}
