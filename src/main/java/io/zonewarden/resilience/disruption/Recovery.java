package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides what becomes of detached originals. One goes back when it works, and is deleted only for a positive, fresh reason. */
final class Recovery {
    /** A reattachment must fit into one reconciliation's deadline. The rest follow in the next. */
    private static final int BATCH = 20;

    private final Assessment assessment;
    private final ClusterState state;
    private final NodeRecord nodes;

    Recovery(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
        this.nodes = state.context().recorded(NodeRecord.RECORDS);
    }

    void settleDetached(Proposal proposal) {
        if (!assessment.health().blind()) {
            assessment
                    .detached(Detachment.Cause::keepsOriginal)
                    .forEach((set, originals) -> settle(set, originals, proposal));
        }
        for (Machine machine : state.machines()) {
            if (!machine.paused() && machine.detached() && !machine.deleting()) {
                whyStuck(machine).ifPresent(notice -> proposal.add(notice.about(machine)));
                proposal.recheckSoon();
            }
        }
    }

    /** For the Machines that bear our mark and are not as we leave a detached one. */
    void reviewMarks(Proposal proposal) {
        for (Machine machine : state.machines()) {
            if (machine.membership() == Machine.Membership.ORPHANED && !machine.paused()) {
                proposal.add(Command.of(OutageEvents.adopted(), new Action.Adopt(machine)));
            } else if (!machine.detached() && machine.annotations().containsKey(Marks.DETACHED)) {
                proposal.add(OutageEvents.markIgnored().about(machine));
            }
        }
    }

    /** A user who sets a pool's drain timeout to end a deletion that hangs means its detached Machines too. */
    void passOnDrainTimeouts(Proposal proposal) {
        for (Machine machine : state.machines()) {
            Detachment.of(machine)
                    .filter(detachment -> machine.deleting()
                            && !machine.paused()
                            && state.context().modeOf(machine).assigns())
                    .flatMap(
                            detachment -> state.pool(detachment.poolOf(machine)).latestSet())
                    .map(set -> set.template().drainTimeouts())
                    .filter(timeouts -> !timeouts.equals(machine.drainTimeouts()))
                    .ifPresent(timeouts -> proposal.add(Command.silent(new Action.SetTimeouts(machine, timeouts))));
        }
    }

    private Optional<Notice> whyStuck(Machine machine) {
        Optional<Detachment> detachment = Detachment.of(machine);
        if (detachment.isEmpty()) {
            return Optional.of(OutageEvents.detachmentUnreadable());
        }
        Optional<MachineSet> set = state.sets().current(detachment.get().machineSet());
        if (set.isPresent() && machine.node().up() && !assessment.shifted().contains(machine.zone())) {
            return new Reattachment(assessment.constraints(), state, set.get(), List.of(machine))
                    .waitsFor()
                    .map(OutageEvents::keptFor);
        }
        return machine.stays() ? Optional.of(OutageEvents.keptToStay()) : Optional.empty();
    }

    /** What becomes of the Machines that one set has lost. */
    private void settle(String setName, List<Machine> originals, Proposal proposal) {
        Optional<MachineSet> set = state.sets().current(setName);
        List<Machine> returning = new ArrayList<>();
        for (Machine machine : originals) {
            if (assessment.shifted().contains(machine.zone())) {
                continue;
            }
            Detachment detachment = Detachment.of(machine).orElseThrow();
            Pool pool = state.pool(detachment.poolOf(machine));
            boolean expired = assessment.keepForIsUp(machine, detachment.since());
            boolean back = machine.node().up() && (expired || assessment.isBack(machine));
            boolean podWaits = assessment.isToBeFenced(machine);
            boolean lifted = Holds.isFree(machine) && machine.annotations().containsKey(Marks.HELD);
            if (set.isEmpty() && (back || pool.desired() == 0)) {
                delete(machine, pool, OutageEvents.deletedWithoutSet(), false, proposal);
            } else if (back && nodes.hasChanged(machine)) {
                proposal.add(OutageEvents.keptWhileChanged().about(machine));
            } else if (back && machine.isReady()) {
                returning.add(machine);
            } else if (podWaits && Holds.since(machine).isPresent()) {
                proposal.add(Command.of(OutageEvents.releasedForAPod(), new Action.Release(machine)));
            } else if (lifted || (back && Holds.since(machine).isPresent())) {
                // Its health check is to judge it again: somebody has asked for that, or it had given up before the
                // hold.
                proposal.add(Command.silent(new Action.Release(machine)));
            } else if (Holds.isFree(machine)
                    && machine.health().checkFailed()
                    && machine.health().remediationAsked()
                    && (machine.node().down() || expired)) {
                delete(machine, pool, OutageEvents.deletedAsUnhealthy(), true, proposal);
            } else if (expired && wasDeadThroughout(machine)) {
                delete(machine, pool, OutageEvents.deletedAsDead(), true, proposal);
            }
        }
        if (!returning.isEmpty()) {
            giveBack(set.orElseThrow(), returning.stream().limit(BATCH).toList(), proposal);
        }
    }

    /** Cluster API would drain all the replacements at once, and with them any application that is only there. So their pods leave first. */
    private void giveBack(MachineSet set, List<Machine> originals, Proposal proposal) {
        Reattachment reattachment = new Reattachment(assessment.constraints(), state, set, originals);
        Command command = reattachment
                .command(
                        member -> false,
                        Map.of(),
                        OutageEvents.returned(set.key().name()))
                .orElse(null);
        if (command == null) {
            return;
        }
        List<Machine> going = originals.stream().noneMatch(this::waitsForPods)
                ? List.of()
                : reattachment.going(member -> false).stream()
                        .filter(machine -> !machine.detached() && machine.isReady())
                        .toList();
        proposal.awaitPods(going);
        if (going.stream()
                .allMatch(machine -> nodes.emptied().contains(machine.health().nodeName()))) {
            proposal.add(command);
        }
    }

    /** Its pods are looked after, and have not been at it for too long. After that, Cluster API's drain still heeds their budgets. */
    private boolean waitsForPods(Machine original) {
        Outage outage = state.context().outages().get(original.zone());
        if (outage == null
                || !outage.isOpen()
                || state.policy().outage().leavesPods()
                || !state.context().mode().assigns()) {
            return false;
        }
        Instant back = Collections.max(
                List.of(outage.status().phaseSince(), original.node().since()));
        return outage.status().workloads().filter(WorkloadImpact::lookedAfter).isPresent()
                && back.plus(state.settings().progressDeadline()).isAfter(state.now());
    }

    /** By its status, since the time in our mark can be forged. After a move, one whose Node has gone never shows a Node. */
    private boolean wasDeadThroughout(Machine machine) {
        return machine.health().hasNode()
                ? machine.node().down()
                        && assessment.keepForIsUp(machine, machine.node().since())
                : assessment.keepForIsUp(machine, machine.created());
    }

    private void delete(Machine machine, Pool pool, Notice done, boolean forItsStatus, Proposal proposal) {
        if (machine.stays()) {
            return;
        }
        if (new RemovalGuard(state).ofDeleting(machine) instanceof Eligibility.Blocked blocked) {
            proposal.add(DisruptionEvents.removalRefused(blocked).about(machine));
        } else if (pool.shortfall() > 0
                && !(assessment.isToBeFenced(machine)
                        && Holds.isFree(machine)
                        && machine.health().remediationAsked())) {
            proposal.add(OutageEvents.keptWhileShort().about(machine));
        } else if (!forItsStatus || FreshStatus.confirm(machine, state.now(), proposal)) {
            proposal.add(Command.of(done, new Action.Delete(machine)));
        }
    }
}
