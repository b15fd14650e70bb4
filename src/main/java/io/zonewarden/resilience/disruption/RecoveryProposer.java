package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.health.DomainHealth;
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
    static Proposal releases(ClusterState state) {
        List<Machine> held = state.machines().stream()
                .filter(machine -> !machine.paused()
                        && !machine.detached()
                        && !Holds.releasing(machine).isEmpty())
                .toList();
        if (held.isEmpty()) {
            return Proposal.NONE;
        }
        DomainHealth health = DomainHealth.of(state);
        return Proposal.timed(
                held.stream()
                        .flatMap(machine -> release(machine, state, health).stream())
                        .toList(),
                List.of());
    }

    /** Tells of the Machines that bear our mark and are not as we leave a detached one. Nothing is done to them. */
    static Proposal falseMarks(ClusterState state) {
        List<Notice> notices = state.machines().stream()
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
    public Proposal propose(ClusterState state, Replacements replacements) {
        List<Machine> detached = state.machines().stream()
                .filter(machine -> !machine.paused() && machine.detached() && !machine.deleting())
                .toList();
        if (detached.isEmpty()) {
            return Proposal.NONE;
        }
        DomainHealth health = DomainHealth.of(state);
        List<Command> commands = new ArrayList<>();
        if (!health.blind()) {
            new MachineSetIndex(state)
                    .detached(detachment -> detachment.cause() == Detachment.Cause.OUTAGE)
                    .forEach((set, originals) -> commands.addAll(settle(set, originals, state, health)));
        }
        return Proposal.timed(
                commands,
                detached.stream()
                        .flatMap(machine -> stuck(machine, state).stream())
                        .toList());
    }

    private static Optional<Notice> stuck(Machine machine, ClusterState state) {
        Optional<Detachment> detachment = Detachment.of(machine);
        if (detachment.isEmpty()) {
            return Optional.of(Notice.warning(
                            "DetachmentUnreadable",
                            "The annotation " + Machine.DETACHED
                                    + " cannot be read, so we cannot give these back; delete them once their pool is whole")
                    .about(machine));
        }
        Optional<MachineSet> set =
                new MachineSetIndex(state).currentSet(detachment.get().machineSet());
        if (set.isPresent() && machine.health().node().up()) {
            return new Reattachment(state, set.get(), List.of(machine))
                    .waitsFor()
                    .map(sick -> Notice.normal(
                                    KEPT,
                                    "Machine " + sick.key().name() + " is not Ready and is not ours to remove, so"
                                            + " until it is Ready or gone these serve its pool while detached")
                            .about(machine));
        }
        return Optional.of(Notice.normal(
                                KEPT,
                                "These are annotated " + VictimOrder.STAY
                                        + ", so they stay detached and are not deleted")
                        .about(machine))
                .filter(notice -> VictimOrder.stays(machine));
    }

    private static Optional<Command> release(Machine machine, ClusterState state, DomainHealth health) {
        PlacementPolicy.Outage policy = state.policy().outage();
        boolean off = isOff(machine, state);
        if (off || isBack(machine, Holds.since(machine).orElse(Instant.EPOCH), state, health)) {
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
                .filter(since -> !since.plus(policy.keepFor()).isAfter(state.now()))
                .map(since -> Command.of(
                        Notice.normal(RELEASED, "outage.keepFor is up, so health checks have these again"),
                        new Action.Annotate(machine, Map.of(Names.SKIP_REMEDIATION, "", Holds.EXPIRED, "true"))));
    }

    /** What becomes of the Machines that one set lost to an outage. */
    private static List<Command> settle(
            String setName, List<Machine> originals, ClusterState state, DomainHealth health) {
        MachineSetIndex pools = new MachineSetIndex(state);
        PlacementPolicy.Outage policy = state.policy().outage();
        Optional<MachineSet> set = pools.currentSet(setName);
        List<Command> commands = new ArrayList<>();
        List<Machine> returning = new ArrayList<>();
        for (Machine machine : originals) {
            Detachment detachment = Detachment.of(machine).orElseThrow();
            String pool = pools.poolOf(machine, detachment);
            boolean off = isOff(machine, state);
            boolean expired = !detachment.since().plus(policy.keepFor()).isAfter(state.now());
            boolean poolIsGone = set.isEmpty() && pools.desired(pool) == 0;
            if (!off && !expired && !poolIsGone && !isBack(machine, detachment.since(), state, health)) {
                continue;
            }
            boolean up = machine.health().node().up();
            if (set.isPresent() && (MachineSetIndex.isReady(machine) || (off && !up && !VictimOrder.stays(machine)))) {
                if (returning.size() < BATCH) {
                    returning.add(machine);
                }
            } else if (set.isPresent() && up && !expired) {
                // Its health check had given up on it before the hold, and must see it again before its set does.
                Holds.since(machine).ifPresent(held -> commands.add(Command.silent(new Action.Release(machine))));
            } else if (!VictimOrder.stays(machine) && (!up || pools.shortfall(pool) == 0)) {
                String why = set.isEmpty()
                        ? "Their MachineSet is gone, or a rollout has passed it"
                        : "They did not come back" + (expired ? " within outage.keepFor" : " with their domain");
                commands.add(
                        Command.of(Notice.normal(DELETED, why + ", so these are deleted"), new Action.Delete(machine)));
            }
        }
        if (!returning.isEmpty()) {
            new Reattachment(state, set.orElseThrow(), returning)
                    .actions(member -> member.detached() && !MachineSetIndex.isReady(member), Map.of())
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
    private static boolean isBack(Machine machine, Instant since, ClusterState state, DomainHealth health) {
        PlacementPolicy.Outage policy = state.policy().outage();
        NodeStatus node = machine.health().node();
        return node.up()
                ? health.wellFor(machine.zone(), policy.after())
                : health.backSince(machine.zone(), since, policy.after())
                        && !node.since().plus(policy.after()).isAfter(state.now());
    }

    private static boolean isOff(Machine machine, ClusterState state) {
        return !state.policy().outage().holds()
                || !state.context().modeOf(machine).assigns();
    }
}
