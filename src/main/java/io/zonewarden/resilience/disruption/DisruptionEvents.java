package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.LastMove;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The wording of every Event that tells of a disruption. A notice about Machines ends where their names follow. */
final class DisruptionEvents {
    private DisruptionEvents() {}

    /** Which domain, how many workers short, what is stuck, and which setting would help. */
    static Notice domainOut(ClusterState state, List<DomainHealth.Outage> outages) {
        List<String> sentences = new ArrayList<>();
        outages.forEach(outage -> sentences.add("Domain %s is out, with %d of %s not ready."
                .formatted(outage.domain(), outage.dead().size(), Text.count(outage.nodes(), "Node"))));
        int desired = Budget.desiredWorkers(state);
        long ready = state.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.WORKER && machine.isReady())
                .count();
        sentences.add(
                ready < desired
                        ? "The Cluster is %s short, at %d of %d."
                                .formatted(Text.count(desired - ready, "worker"), ready, desired)
                        : "No worker is missing.");
        sentences.add(whatThePolicyDoes(state));
        Set<String> dead =
                outages.stream().flatMap(outage -> outage.dead().stream()).collect(Collectors.toSet());
        for (boolean deleting : List.of(false, true)) {
            List<String> names = state.machines().stream()
                    .filter(machine -> dead.contains(machine.name()) && machine.deleting() == deleting)
                    .map(Machine::name)
                    .toList();
            if (!names.isEmpty()) {
                sentences.add((deleting ? "Stuck in deletion: " : "Down: ") + Text.list(names) + ".");
            }
        }
        return Notice.of(EventReason.DOMAIN_OUT, String.join(" ", sentences));
    }

    /** About an outage, and what more it could. */
    static String whatThePolicyDoes(ClusterState state) {
        PlacementPolicy.Outage policy = state.policy().outage();
        String replace = "set outage.action: Replace in the PlacementPolicy "
                + state.cluster().key() + " to have workers replaced in other domains.";
        if (policy.holds() && !state.context().mode().assigns()) {
            return "Its policy's outage.action takes effect once the mode is Assign.";
        }
        return switch (policy.action()) {
            case REPORT -> "A MachineSet replaces no Machine that is down or stuck in deletion; " + replace;
            case HOLD -> "The policy holds its Machines after " + Text.duration(policy.after()) + "; " + replace;
            case REPLACE ->
                "The policy has its workers replaced elsewhere after " + Text.duration(policy.after()) + ".";
        };
    }

    /** For a Machine that is held or detached in an outage, or is not. */
    static Notice inOutage(Decision decision, Duration keepFor) {
        String out = decision.machine().zone() + " is out";
        boolean holds = decision.candidate().way() == Candidate.Way.HOLD;
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return Notice.of(EventReason.NOT_REPLACED, "Not replaced, as " + blocked.text());
        }
        if (!decision.allowed()) {
            return holds
                    ? Notice.of(EventReason.WOULD_HOLD, "Audit mode: would hold, as " + out)
                    : Notice.of(EventReason.WOULD_DETACH, "Audit mode: would detach, as " + out);
        }
        return holds
                ? Notice.of(
                        EventReason.MACHINES_HELD,
                        "Domain " + out + ", so health checks leave these alone for up to " + Text.duration(keepFor))
                : Notice.of(
                        EventReason.MACHINES_DETACHED,
                        "Domain " + out + ", so these are replaced elsewhere, and kept for " + Text.duration(keepFor));
    }

    static Notice replacementsBlocked(Eligibility.Blocked blocked) {
        return Notice.of(
                EventReason.REPLACEMENTS_BLOCKED, blocked.text() + ", so no more of its Machines are detached");
    }

    static Notice released(String why) {
        return Notice.of(EventReason.MACHINES_RELEASED, why + ", so health checks have these again");
    }

    static Notice returned(String set) {
        return Notice.of(
                EventReason.MACHINES_RETURNED,
                "These are back in MachineSet " + set + ", which now removes its surplus");
    }

    static Notice deletedWithoutSet() {
        return Notice.of(
                EventReason.DETACHED_MACHINES_DELETED,
                "Their MachineSet is gone, or a rollout has passed it, so these are deleted");
    }

    static Notice deletedAsDead(boolean expired) {
        return Notice.of(
                EventReason.DETACHED_MACHINES_DELETED,
                "They did not come back " + (expired ? "within outage.keepFor" : "with their domain")
                        + ", so these are deleted");
    }

    static Notice keptFor(Machine sick) {
        return Notice.of(
                EventReason.MACHINES_KEPT,
                "Machine " + sick.name() + " is not Ready and is not ours to remove, so until it is Ready or gone"
                        + " these serve its pool while detached");
    }

    static Notice keptToStay() {
        return Notice.of(
                EventReason.MACHINES_KEPT,
                "These are annotated " + Marks.STAY + ", so they stay detached and are not deleted");
    }

    static Notice detachmentUnreadable() {
        return Notice.of(
                EventReason.DETACHMENT_UNREADABLE,
                "The annotation " + Marks.DETACHED
                        + " cannot be read, so we cannot give these back; delete them once their pool is whole");
    }

    static Notice markIgnored() {
        return Notice.of(
                EventReason.MARK_IGNORED,
                "These have the annotation " + Marks.DETACHED
                        + ", but are no workers that their Cluster controls, so it is ignored");
    }

    static Notice ofFailedLaunch(Decision decision) {
        String backedOff = decision.machine().zone() + " is backed off";
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return Notice.of(EventReason.LAUNCH_NOT_RETRIED, "Not tried elsewhere, as " + blocked.text());
        }
        return decision.allowed()
                ? Notice.of(
                        EventReason.LAUNCH_RETRIED,
                        "Domain " + backedOff + ", so these, which have no Node, are replaced elsewhere")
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
                cause == Detachment.Cause.DRAIN ? EventReason.MACHINES_MOVED : EventReason.REBALANCED,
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
                        + " is backed off. Its control plane waits for it. To have it created elsewhere, " + steer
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
