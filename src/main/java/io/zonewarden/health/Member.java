package io.zonewarden.health;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineHealth;
import io.zonewarden.capi.NodeStatus;
import java.time.Instant;
import java.util.Optional;

/**
 * A Machine together with its Node, whether Cluster API or Gardener made it.
 *
 * @param group that of its {@link Deployment}, or ""
 * @param launched empty while it waits for bootstrap data, which no domain is to blame for
 * @param givenUp a MachineHealthCheck has found it unhealthy
 */
record Member(
        String name,
        String domain,
        String group,
        Instant created,
        Optional<Instant> launched,
        Optional<Instant> deletionBegan,
        boolean failed,
        boolean givenUp,
        NodeStatus node) {

    static Member of(Machine machine, Sight sight) {
        MachineHealth health = machine.health();
        NodeStatus node = sight.nodeOf(machine);
        boolean launched = machine.hasBootstrapData() || machine.hasProviderId() || node.registered();
        return new Member(
                machine.key().name(),
                machine.domain(),
                machine.deployment(),
                machine.created(),
                launched
                        ? Optional.of(health.bootstrapped()
                                .filter(machine.created()::isBefore)
                                .orElse(machine.created()))
                        : Optional.empty(),
                health.deletionBegan(),
                health.failed(),
                health.checkFailed(),
                node);
    }

    boolean deleting() {
        return deletionBegan.isPresent();
    }

    boolean available() {
        return !deleting() && !failed && node.state() == NodeStatus.State.READY;
    }

    boolean joining() {
        return !deleting() && !failed && node.joining();
    }

    /** Meant to serve, has had a Node, and does not serve. */
    boolean lost() {
        return !deleting() && (node.down() || node.state() == NodeStatus.State.CORDONED);
    }

    boolean launchedBy(Instant time) {
        return launched.filter(began -> !began.isAfter(time)).isPresent();
    }

    /** What keeps it from serving, in a word or two. */
    String trouble() {
        if (deleting() || failed) {
            return deleting() ? "being deleted" : "failed";
        }
        return switch (node.state()) {
            case AWAITED -> "no Node yet";
            case STARTING -> "Node starting";
            case READY -> "none";
            case CORDONED -> "Node cordoned";
            case NOT_READY -> "Node not ready";
            case MISSING -> "Node missing";
            case UNSEEN -> "Node not seen";
        };
    }
}
