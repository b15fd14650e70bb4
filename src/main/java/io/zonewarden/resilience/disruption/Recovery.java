package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Undoes what an outage made us do: when the domain is back, when {@code keepFor} is up, or when the policy is turned off. */
final class Recovery {
    /** A reattachment must fit into one reconciliation's deadline. The rest follow in the next. */
    private static final int BATCH = 20;

    private final Assessment assessment;
    private final ClusterState state;
    private final PlacementPolicy.Outage policy;

    Recovery(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
        this.policy = state.policy().outage();
    }

    void releaseHolds(Proposal proposal) {
        for (Machine machine : state.machines()) {
            if (!machine.paused()
                    && !machine.detached()
                    && !Holds.releasing(machine).isEmpty()) {
                release(machine, proposal);
                proposal.recheckSoon();
            }
        }
    }

    void settleDetached(Proposal proposal) {
        if (!assessment.health().blind()) {
            assessment
                    .detached(Detachment.Cause.OUTAGE::equals)
                    .forEach((set, originals) -> settle(set, originals, proposal));
        }
        for (Machine machine : state.machines()) {
            if (!machine.paused() && machine.detached() && !machine.deleting()) {
                whyStuck(machine).ifPresent(notice -> proposal.add(notice.about(machine)));
                proposal.recheckSoon();
            }
        }
    }

    /** Tells of the Machines that bear our mark and are not as we leave a detached one. Nothing is done to them. */
    void reportFalseMarks(Proposal proposal) {
        state.machines().stream()
                .filter(machine -> !machine.detached() && machine.annotations().containsKey(Marks.DETACHED))
                .forEach(machine -> proposal.add(DisruptionEvents.markIgnored().about(machine)));
    }

    private Optional<Notice> whyStuck(Machine machine) {
        Optional<Detachment> detachment = Detachment.of(machine);
        if (detachment.isEmpty()) {
            return Optional.of(DisruptionEvents.detachmentUnreadable());
        }
        Optional<MachineSet> set = state.sets().current(detachment.get().machineSet());
        if (set.isPresent() && machine.node().up()) {
            return new Reattachment(assessment.constraints(), state, set.get(), List.of(machine))
                    .waitsFor()
                    .map(DisruptionEvents::keptFor);
        }
        return machine.stays() ? Optional.of(DisruptionEvents.keptToStay()) : Optional.empty();
    }

    private void release(Machine machine, Proposal proposal) {
        Optional<Instant> since = Holds.since(machine);
        boolean off = isOff(machine);
        if (off || isBack(machine, since.orElse(Instant.EPOCH))) {
            Action release = new Action.Annotate(machine, Holds.releasing(machine));
            String why = off ? "The policy no longer holds Machines" : "Domain " + machine.zone() + " is back";
            proposal.add(
                    since.isEmpty() ? Command.silent(release) : Command.of(DisruptionEvents.released(why), release));
        } else if (since.filter(this::hasExpired).isPresent()) {
            proposal.add(Command.of(
                    DisruptionEvents.released("outage.keepFor is up"),
                    new Action.Annotate(machine, Map.of(Names.SKIP_REMEDIATION, "", Marks.HOLD_EXPIRED, "true"))));
        }
    }

    /** What becomes of the Machines that one set lost to an outage. */
    private void settle(String setName, List<Machine> originals, Proposal proposal) {
        Optional<MachineSet> set = state.sets().current(setName);
        List<Machine> returning = new ArrayList<>();
        for (Machine machine : originals) {
            Detachment detachment = Detachment.of(machine).orElseThrow();
            Pool pool = state.pool(detachment.poolOf(machine));
            boolean off = isOff(machine);
            boolean expired = hasExpired(detachment.since());
            boolean poolIsGone = set.isEmpty() && pool.desired() == 0;
            if (!off && !expired && !poolIsGone && !isBack(machine, detachment.since())) {
                continue;
            }
            boolean up = machine.node().up();
            if (set.isPresent() && (machine.isReady() || (off && !up && !machine.stays()))) {
                returning.add(machine);
            } else if (set.isPresent() && up && !expired) {
                // Its health check had given up on it before the hold, and must see it again before its set does.
                Holds.since(machine).ifPresent(held -> proposal.add(Command.silent(new Action.Release(machine))));
            } else if (!machine.stays() && (!up || pool.shortfall() == 0)) {
                proposal.add(Command.of(
                        set.isEmpty() ? DisruptionEvents.deletedWithoutSet() : DisruptionEvents.deletedAsDead(expired),
                        new Action.Delete(machine)));
            }
        }
        if (!returning.isEmpty()) {
            new Reattachment(
                            assessment.constraints(),
                            state,
                            set.orElseThrow(),
                            returning.stream().limit(BATCH).toList())
                    .command(
                            member -> member.detached() && !member.isReady(),
                            Map.of(),
                            DisruptionEvents.returned(setName))
                    .ifPresent(proposal::add);
        }
    }

    /** One that is down is given up only if its domain has really recovered since we stepped in, and it is no reboot. */
    private boolean isBack(Machine machine, Instant since) {
        NodeStatus node = machine.node();
        return node.up()
                ? assessment.health().wellFor(machine.zone(), policy.after())
                : assessment.health().backSince(machine.zone(), since, policy.after())
                        && !node.since().plus(policy.after()).isAfter(state.now());
    }

    private boolean hasExpired(Instant since) {
        return !since.plus(policy.keepFor()).isAfter(state.now());
    }

    private boolean isOff(Machine machine) {
        return !policy.holds() || !state.context().modeOf(machine).assigns();
    }
}
