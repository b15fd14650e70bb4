package io.zonewarden.disruption;

import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.capi.Names;
import io.zonewarden.capi.NodeStatus;
import io.zonewarden.health.DomainHealth;
import io.zonewarden.placement.rule.Removal;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Undoes what an outage made us do: when the domain is back, when {@code keepFor} is up, or when the policy is turned off. */
final class RecoveryProposer implements Proposer {
    static final String RETURNED = "MachinesReturned";
    static final String RELEASED = "MachinesReleased";
    static final String DELETED = "DetachedMachinesDeleted";
    private static final String KEPT = "MachinesKept";

    /** A swap must fit into one reconciliation's deadline. The rest follow in the next. */
    private static final int BATCH = 20;

    /** A proposal of its own, so that one release that is refused does not hold up the rest of a recovery. */
    static Proposal releases(ClusterSnapshot snapshot) {
        List<Machine> held = snapshot.machines().stream()
                .filter(machine -> !machine.paused()
                        && !machine.detached()
                        && !Holds.releasing(machine).isEmpty())
                .toList();
        if (held.isEmpty()) {
            return Proposal.NONE;
        }
        DomainHealth health = DomainHealth.of(snapshot);
        return Proposal.timed(
                held.stream()
                        .flatMap(machine -> release(machine, snapshot, health).stream())
                        .toList(),
                List.of());
    }

    /** Tells of the Machines that bear our mark and are not as we leave a detached one. Nothing is done to them. */
    static Proposal falseMarks(ClusterSnapshot snapshot) {
        List<Notice> notices = snapshot.machines().stream()
                .filter(machine -> !machine.detached() && machine.annotations().containsKey(Machine.DETACHED))
                .map(machine -> Notice.warning(
                                "MarkIgnored",
                                "These have the annotation " + Machine.DETACHED
                                        + ", but are no workers that their Cluster controls, so it is ignored")
                        .about(machine))
                .toList();
        return Proposal.NONE.with(List.of(), Notice.merged(notices));
    }

    @Override
    public Proposal propose(ClusterSnapshot snapshot, Replacements replacements) {
        List<Machine> detached = snapshot.machines().stream()
                .filter(machine -> !machine.paused() && machine.detached() && !machine.deleting())
                .toList();
        if (detached.isEmpty()) {
            return Proposal.NONE;
        }
        DomainHealth health = DomainHealth.of(snapshot);
        List<Command> commands = new ArrayList<>();
        if (!health.blind()) {
            new Pools(snapshot)
                    .detached(detachment -> detachment.cause() == Detachment.Cause.OUTAGE)
                    .forEach((set, originals) -> commands.addAll(settle(set, originals, snapshot, health)));
        }
        return Proposal.timed(
                commands,
                detached.stream()
                        .flatMap(machine -> stuck(machine, snapshot).stream())
                        .toList());
    }

    private static Optional<Notice> stuck(Machine machine, ClusterSnapshot snapshot) {
        Optional<Detachment> detachment = Detachment.of(machine);
        if (detachment.isEmpty()) {
            return Optional.of(Notice.warning(
                            "DetachmentUnreadable",
                            "The annotation " + Machine.DETACHED
                                    + " cannot be read, so we cannot give these back; delete them once their pool is whole")
                    .about(machine));
        }
        Optional<MachineSet> set =
                new Pools(snapshot).currentSet(detachment.get().machineSet());
        if (set.isPresent() && machine.health().node().up()) {
            return new Swap(snapshot, set.get(), List.of(machine))
                    .waitsFor()
                    .map(sick -> Notice.normal(
                                    KEPT,
                                    "Machine " + sick.key().name() + " is not Ready and is not ours to remove, so"
                                            + " until it is Ready or gone these serve its pool while detached")
                            .about(machine));
        }
        return Optional.of(Notice.normal(
                                KEPT,
                                "These are annotated " + Removal.STAY + ", so they stay detached and are not deleted")
                        .about(machine))
                .filter(notice -> Removal.stays(machine));
    }

    private static Optional<Command> release(Machine machine, ClusterSnapshot snapshot, DomainHealth health) {
        PlacementPolicy.Outage policy = snapshot.policy().outage();
        boolean off = isOff(machine, snapshot);
        if (off || isBack(machine, Holds.since(machine).orElse(Instant.EPOCH), snapshot, health)) {
            Action release = new Action.Annotate(machine, Holds.releasing(machine));
            return Optional.of(
                    Holds.since(machine).isEmpty()
                            ? Command.silent(release)
                            : Command.of(
                                    Notice.normal(
                                            RELEASED,
                                            (off
                                                            ? "The policy no longer holds Machines"
                                                            : "Domain " + machine.zone() + " is back")
                                                    + ", so health checks have these again"),
                                    release));
        }
        return Holds.since(machine)
                .filter(since -> !since.plus(policy.keepFor()).isAfter(snapshot.now()))
                .map(since -> Command.of(
                        Notice.normal(RELEASED, "outage.keepFor is up, so health checks have these again"),
                        new Action.Annotate(machine, Map.of(Names.SKIP_REMEDIATION, "", Holds.EXPIRED, "true"))));
    }

    /** What becomes of the Machines that one set lost to an outage. */
    private static List<Command> settle(
            String setName, List<Machine> originals, ClusterSnapshot snapshot, DomainHealth health) {
        Pools pools = new Pools(snapshot);
        PlacementPolicy.Outage policy = snapshot.policy().outage();
        Optional<MachineSet> set = pools.currentSet(setName);
        List<Command> commands = new ArrayList<>();
        List<Machine> returning = new ArrayList<>();
        for (Machine machine : originals) {
            Detachment detachment = Detachment.of(machine).orElseThrow();
            String pool = pools.poolOf(machine, detachment);
            boolean off = isOff(machine, snapshot);
            boolean expired = !detachment.since().plus(policy.keepFor()).isAfter(snapshot.now());
            boolean poolIsGone = set.isEmpty() && pools.desired(pool) == 0;
            if (!off && !expired && !poolIsGone && !isBack(machine, detachment.since(), snapshot, health)) {
                continue;
            }
            boolean up = machine.health().node().up();
            if (set.isPresent() && (Pools.isReady(machine) || (off && !up && !Removal.stays(machine)))) {
                if (returning.size() < BATCH) {
                    returning.add(machine);
                }
            } else if (set.isPresent() && up && !expired) {
                // Its health check had given up on it before the hold, and must see it again before its set does.
                Holds.since(machine).ifPresent(held -> commands.add(Command.silent(new Action.Release(machine))));
            } else if (!Removal.stays(machine) && (!up || pools.shortfall(pool) == 0)) {
                String why = set.isEmpty()
                        ? "Their MachineSet is gone, or a rollout has passed it"
                        : "They did not come back" + (expired ? " within outage.keepFor" : " with their domain");
                commands.add(
                        Command.of(Notice.normal(DELETED, why + ", so these are deleted"), new Action.Delete(machine)));
            }
        }
        if (!returning.isEmpty()) {
            new Swap(snapshot, set.orElseThrow(), returning)
                    .actions(member -> member.detached() && !Pools.isReady(member), Map.of())
                    .ifPresent(actions -> commands.add(Command.of(
                            Notice.normal(
                                            RETURNED,
                                            "These are back in MachineSet " + setName
                                                    + ", which now removes its surplus")
                                    .about(returning),
                            actions)));
        }
        return commands;
    }

    /** One that is down is given up only if its domain has really recovered since we stepped in, and it is no reboot. */
    private static boolean isBack(Machine machine, Instant since, ClusterSnapshot snapshot, DomainHealth health) {
        PlacementPolicy.Outage policy = snapshot.policy().outage();
        NodeStatus node = machine.health().node();
        return node.up()
                ? health.wellFor(machine.zone(), policy.after())
                : health.backSince(machine.zone(), since, policy.after())
                        && !node.since().plus(policy.after()).isAfter(snapshot.now());
    }

    private static boolean isOff(Machine machine, ClusterSnapshot snapshot) {
        return !snapshot.policy().outage().holds()
                || !snapshot.context().modeOf(machine).assigns();
    }
}
