package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The wording of the Events that tell of outages and of their originals. See {@link DisruptionEvents}. */
final class OutageEvents {
    private OutageEvents() {}

    /** Which domain, how many workers short, what is stuck, and which setting would help. */
    static Notice domainOut(Assessment assessment, List<String> domains) {
        ClusterState state = assessment.state();
        List<String> sentences = new ArrayList<>();
        List<Machine> dead = new ArrayList<>();
        for (String domain : domains) {
            Optional<DomainHealth.Failure> failure = assessment.health().failure(domain, Duration.ZERO);
            failure.ifPresent(found -> dead.addAll(found.dead()));
            sentences.add(failure.map(found -> "Domain %s is out, with %d of %s not ready."
                            .formatted(domain, found.dead().size(), Text.count(found.nodes(), "Node")))
                    .orElseGet(() ->
                            "Domain " + domain + " is out. Next, " + OutageOutlook.next(assessment, domain) + "."));
        }
        if (dead.isEmpty()) {
            return Notice.of(EventReason.DOMAIN_OUT, String.join(" ", sentences));
        }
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

        for (boolean deleting : List.of(false, true)) {
            List<String> names = state.machines().stream()
                    .filter(machine -> dead.contains(machine) && machine.deleting() == deleting)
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
        PlacementPolicy.OutageSpec policy = state.policy().outage();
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

    static Notice inShift(Decision decision) {
        String shifted = decision.machine().zone() + " is shifted";
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return Notice.of(EventReason.NOT_REPLACED, "Not replaced, as " + blocked.text());
        }
        return decision.allowed()
                ? Notice.of(
                        EventReason.MACHINES_DETACHED,
                        "Domain " + shifted + ", so these are replaced elsewhere, and kept until that ends")
                : Notice.of(EventReason.WOULD_DETACH, "Audit mode: would detach, as " + shifted);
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

    static Notice deletedAsDead() {
        return Notice.of(
                EventReason.DETACHED_MACHINES_DELETED,
                "They did not come back within outage.keepFor, and their pool is whole, so these are deleted");
    }

    static Notice deletedAsUnhealthy() {
        return Notice.of(
                EventReason.DETACHED_MACHINES_DELETED,
                "Nobody holds them, and their health check has given up on them, so these are deleted");
    }

    static Notice keptWhileShort() {
        return Notice.of(
                EventReason.MACHINES_KEPT, "Their pool is short of workers, so these are kept until it is whole");
    }

    static Notice keptWhileChanged() {
        return Notice.of(EventReason.MACHINES_KEPT, "These are given back once our changes to their Nodes are undone");
    }

    static Notice releasedForAPod() {
        return released("A pod waits on their dead Nodes, and outage.fence is Safe");
    }

    static Notice statusIsStale() {
        return Notice.of(
                EventReason.MACHINES_KEPT,
                "Cluster API has not looked at their Nodes since we asked, so these are kept until it does");
    }

    static Notice adopted() {
        return Notice.of(
                EventReason.OWNER_RESTORED,
                "These are detached and had lost their owner, so their Cluster owns them again");
    }

    static Notice unseen(Decision decision) {
        return decision.allowed()
                ? Notice.of(
                        EventReason.MACHINES_HELD,
                        "The Nodes cannot be seen, so health checks leave these alone until it is known whether a domain is out")
                : Notice.of(EventReason.WOULD_HOLD, "Audit mode: would hold, as the Nodes cannot be seen");
    }

    static Notice ofUnhealthy(Decision decision) {
        String why = decision.machine().deleting()
                ? "they are dead and their deletion hangs"
                : "each is the only Node of its domain, and is dead";
        if (decision.eligibility() instanceof Eligibility.Blocked blocked) {
            return Notice.of(EventReason.NOT_REPLACED, "Not replaced, as " + blocked.text());
        }
        return decision.allowed()
                ? Notice.of(EventReason.MACHINES_DETACHED, "These are replaced, as " + why)
                : Notice.of(EventReason.WOULD_DETACH, "Audit mode: would detach, as " + why);
    }

    static Notice movingBack(String domain, boolean out) {
        return Notice.of(
                EventReason.MOVE_STARTED,
                (out
                                ? "Nothing in " + domain + " can show that it is back"
                                : "Their pool has lost a worker in " + domain)
                        + ", so these go once a replacement is Ready there");
    }

    static Notice notMovingBack(String domain, Eligibility.Blocked blocked) {
        return Notice.of(EventReason.SPREAD_NOT_RESTORED, "Not moved back to " + domain + ", as " + blocked.text());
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
}
