package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The wording of the Events that tell of launches, moves and the control plane. A notice about Machines ends where their names follow. */
final class DisruptionEvents {
    private DisruptionEvents() {}

    static Notice ofFailedLaunch(Decision decision) {
        String zone = decision.machine().zone();
        String backedOff = zone.isEmpty()
                ? "a domain is out, and we were not asked to place them"
                : zone + " is out or backed off";
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return Notice.of(EventReason.LAUNCH_NOT_RETRIED, "Not tried elsewhere, as " + blocked.text());
        }
        return decision.allowed()
                ? Notice.of(
                        EventReason.LAUNCH_RETRIED, "These have no Node, and are replaced elsewhere, as " + backedOff)
                : Notice.of(EventReason.WOULD_RETRY_LAUNCH, "Audit mode: would try elsewhere, as " + backedOff);
    }

    static Notice retryFinished() {
        return Notice.of(EventReason.LAUNCH_RETRIED, "These were replaced after a failed launch, and are deleted");
    }

    static Notice launchesFailEverywhere(List<String> pools) {
        return Notice.of(
                EventReason.LAUNCHES_FAIL_EVERYWHERE,
                "New Machines of " + Text.list(pools)
                        + " fail in every domain, so they are not tried elsewhere. The template is the likely cause:"
                        + " check its image, instance type and bootstrap data, and the account's quota");
    }

    static Notice inDrain(Decision decision) {
        String domain = decision.machine().zone();
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return blocked.reason().needsAPerson()
                    ? Notice.of(EventReason.DRAIN_INCOMPLETE, "Cannot be moved, as " + blocked.text())
                    : Notice.of(EventReason.DRAIN_WAITING, "The drain waits, as " + blocked.text());
        }
        return decision.allowed()
                ? Notice.of(
                        EventReason.MOVE_STARTED,
                        "Domain " + domain + " is drained, so these go once their replacements are Ready")
                : Notice.of(EventReason.WOULD_DRAIN, "Audit mode: would move out of " + domain);
    }

    static Notice moved(Detachment.Cause cause, String domain) {
        return Notice.of(
                cause == Detachment.Cause.REBALANCE ? EventReason.REBALANCED : EventReason.MACHINES_MOVED,
                "Their replacements are Ready, so these leave " + domain);
    }

    static Notice moveCancelled(String set) {
        return Notice.of(
                EventReason.MOVE_CANCELLED,
                "The policy no longer asks for their move, so these are back in MachineSet " + set);
    }

    static Notice moveFailed(String why, Optional<Duration> pause) {
        return Notice.of(
                EventReason.MOVE_FAILED,
                why + ", so the replacement is removed"
                        + pause.map(length -> ", the pool's moves pause for " + Text.duration(length))
                                .orElse("") + ", and these stay");
    }

    static Notice inRebalancing(Decision decision, RebalanceMove move) {
        String described = LastMove.describe(move.machine().name(), move.pool(), move.from(), move.to());
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return Notice.of(
                    EventReason.REBALANCE_HELD, move.pool() + " is uneven, and is left as it is: " + blocked.text());
        }
        if (!decision.allowed()) {
            return Notice.of(EventReason.WOULD_REBALANCE, "Audit mode: would make " + described + ": " + move.reason());
        }
        return Notice.of(
                EventReason.REBALANCING,
                "began " + described
                        + (decision.candidate().way() == Candidate.Way.DELETE
                                ? ", by deleting it: " + move.reason()
                                : ": " + move.reason() + ". These go once their replacements are Ready"));
    }

    static Notice rebalanced(LastMove move, Map<String, Integer> spread) {
        return Notice.of(EventReason.REBALANCED, move.describe() + " helped" + beforeAndAfter(move, spread));
    }

    static Notice rebalanceStopped(LastMove move, Map<String, Integer> spread, Key record) {
        return Notice.of(
                EventReason.REBALANCE_STOPPED,
                move.describe() + " did not help" + beforeAndAfter(move, spread)
                        + ". Rebalancing has stopped in this Cluster. Find out what placed the replacement;"
                        + " then change the Cluster's policy, or delete the ConfigMap " + record + ", to resume");
    }

    static Notice rebalanceInconclusive(LastMove move, String why) {
        return Notice.of(EventReason.REBALANCE_INCONCLUSIVE, move.describe() + " is over: " + why);
    }

    static Notice controlPlaneSteered(Machine machine) {
        return Notice.of(
                EventReason.CONTROL_PLANE_STEERED,
                "Machine %s was placed in %s, as %s, which its provider asked for, was cordoned, backed off or out"
                        .formatted(machine.name(), machine.domain(), machine.annotation(Marks.STEERED_FROM)));
    }

    static Notice controlPlaneStuck(Machine machine, boolean steers) {
        String steer = steers ? "" : "set controlPlane: Steer in the PlacementPolicy " + machine.cluster() + ", and ";
        return Notice.of(
                EventReason.CONTROL_PLANE_MACHINE_STUCK,
                "Machine " + machine.name() + " has no Node, and " + machine.zone()
                        + " is out or backed off. Its control plane waits for it. To have it created elsewhere, "
                        + steer
                        + "run: kubectl delete machine.cluster.x-k8s.io -n "
                        + machine.key().namespace() + " " + machine.name());
    }

    static Notice controlPlaneUneven(Quorum quorum, int fitDomains, Owner controlPlane, Cluster cluster) {
        return Notice.of(
                EventReason.CONTROL_PLANE_UNEVEN,
                "The control plane would lose its quorum with %s, though %d domains are fit. %s"
                        .formatted(Text.list(quorum.dependsOn()), fitDomains, howToRollOut(controlPlane, cluster)));
    }

    /** How to have a control plane's Machines replaced, and so spread again. */
    static String howToRollOut(Owner controlPlane, Cluster cluster) {
        if (!controlPlane.kind().equals("KubeadmControlPlane")) {
            return "Roll out the " + controlPlane.kind() + " " + controlPlane.name() + " to spread it again";
        }
        String spec =
                cluster.version() == ApiVersion.V1BETA1 ? "{\"rolloutAfter\":%s}" : "{\"rollout\":{\"after\":%s}}";
        return "To spread it again, run: kubectl patch kubeadmcontrolplane -n %s %s --type merge -p '{\"spec\":%s}'"
                .formatted(cluster.key().namespace(), controlPlane.name(), spec.formatted("\"'$(date -u +%FT%TZ)'\""));
    }

    static Notice removalRefused(Eligibility.Blocked blocked) {
        return Notice.of(
                EventReason.REMOVAL_REFUSED,
                "Left as they are, since " + blocked.cause() + "; delete them yourself if they should go");
    }

    /** The API server has refused one of the command's actions. */
    static Notice failed(Command command, ApiException refusal) {
        return command.record()
                .map(move -> Notice.of(
                        EventReason.REBALANCE_FAILED,
                        "could not begin " + move.describe() + ": " + refusal.getMessage()))
                .orElseGet(() -> Notice.of(
                        EventReason.DISRUPTION_FAILED,
                        "could not change Machine "
                                + command.actions().get(0).machine().name() + ": " + refusal.getMessage()));
    }

    private static String beforeAndAfter(LastMove move, Map<String, Integer> spread) {
        return " (before: " + counts(move.before()) + "; now: " + counts(spread) + ")";
    }

    private static String counts(Map<String, Integer> spread) {
        return spread.entrySet().stream()
                .map(count -> (count.getKey().isEmpty() ? "(no domain)" : count.getKey()) + "=" + count.getValue())
                .collect(Collectors.joining(" "));
    }
}
