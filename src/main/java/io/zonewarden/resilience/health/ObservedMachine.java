package io.zonewarden.resilience.health;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineHealth;
import io.zonewarden.cluster.capi.NodeStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A Machine together with its Node, whether Cluster API or Gardener made it.
 *
 * @param domain the zone that it is in, or ""
 * @param group that of its {@link ObservedDeployment}, or ""
 * @param pool as placement names it
 * @param launched empty while it waits for bootstrap data, which no domain is to blame for
 * @param givenUp a MachineHealthCheck has found it unhealthy, or its launch is known to have failed
 * @param cause why its launch failed, as far as anything tells, or ""
 */
record ObservedMachine(
        String name,
        String domain,
        String group,
        String pool,
        Instant created,
        Optional<Instant> launched,
        Optional<Instant> deletionBegan,
        boolean failed,
        boolean givenUp,
        String cause,
        NodeStatus node) {
    /** Every deleted Machine's Node is down for a moment before it goes. One that stays down for this long is stuck. */
    private static final Duration ORDINARY_DELETION = Duration.ofMinutes(2);

    static ObservedMachine of(Machine machine, NodeObservation observation) {
        MachineHealth health = machine.health();
        NodeStatus node = observation.nodeOf(machine);
        boolean launched = machine.hasBootstrapData() || machine.hasProviderId() || node.registered();
        return new ObservedMachine(
                machine.key().name(),
                observation.zoneOf(machine),
                machine.deployment(),
                machine.pool(),
                machine.created(),
                launched ? Optional.of(machine.launchable()) : Optional.empty(),
                health.deletionBegan(),
                health.failed(),
                health.checkFailed(),
                "",
                node);
    }

    ObservedMachine failedWith(String knownCause) {
        return new ObservedMachine(
                name, domain, group, pool, created, launched, deletionBegan, failed, true, knownCause, node);
    }

    /** Its provider has only just reported a failure. */
    ObservedMachine suspectedOf(String likelyCause) {
        return new ObservedMachine(
                name, domain, group, pool, created, launched, deletionBegan, failed, givenUp, likelyCause, node);
    }

    ObservedMachine deletedAt(Instant time) {
        return new ObservedMachine(
                name, domain, group, pool, created, launched, Optional.of(time), failed, givenUp, cause, node);
    }

    boolean deleting() {
        return deletionBegan.isPresent();
    }

    boolean available() {
        return !deleting() && !failed && node.state() == NodeStatus.State.READY;
    }

    boolean works() {
        return node.up() && !failed;
    }

    boolean joining() {
        return !deleting() && !failed && node.joining();
    }

    /** Its Node is down, and not just because the Machine is being deleted. */
    boolean dead(Instant now) {
        boolean stuck =
                node.state() == NodeStatus.State.NOT_READY && node.since().isBefore(now.minus(ORDINARY_DELETION));
        return node.down()
                && deletionBegan
                        .map(began -> stuck || !node.since().isAfter(began))
                        .orElse(true);
    }

    /** Its Node is dead, or cordoned though the Machine is still wanted. */
    boolean lost(Instant now) {
        return dead(now) || (!deleting() && node.state() == NodeStatus.State.CORDONED);
    }

    boolean launchedBy(Instant time) {
        return launched.filter(began -> !began.isAfter(time)).isPresent();
    }

    /** A Machine that has had a Node did launch, whatever happened to it afterwards. */
    boolean failedToLaunch(Duration timeout, Instant now) {
        boolean overdue = !deleting() && launchedBy(now.minus(timeout));
        return (failed && node.state() == NodeStatus.State.AWAITED)
                || (node.joining() && (overdue || (givenUp && launchedBy(now))));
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
