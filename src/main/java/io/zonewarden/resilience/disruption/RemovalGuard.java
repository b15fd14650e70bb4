package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.LostSpread;
import io.zonewarden.cluster.state.ClusterState;
import java.util.Optional;

/**
 * Stands before every write that removes a Machine or has Cluster API remove one. Some steps act on marks, which others
 * can write too, so it checks the role, the owner, the mode and the policy whichever step asks.
 */
record RemovalGuard(ClusterState state) {
    /** Puts a warning in the place of each command that is refused. */
    void screen(Proposal proposal) {
        for (Command command : proposal.commands()) {
            for (Action action : command.actions()) {
                if (check(action, command) instanceof Eligibility.Blocked blocked) {
                    proposal.withdraw(command);
                    proposal.add(DisruptionEvents.removalRefused(blocked).about(action.machine()));
                    break;
                }
            }
        }
    }

    /** A move back needs our own record of the loss too, since a policy that says Replace asks for no other move. */
    static boolean isAskedFor(ClusterState state, Detachment.Cause cause, Machine machine) {
        return cause.isAskedFor(state.policy(), machine)
                && (cause != Detachment.Cause.RESTORE
                        || state.context().recorded(LostSpread.RECORDS).stream()
                                .anyMatch(lost -> lost.isMadeUpBy(machine)));
    }

    Eligibility ofDeleting(Machine machine) {
        Action delete = new Action.Delete(machine);
        return check(delete, Command.silent(delete));
    }

    private Eligibility check(Action action, Command command) {
        Machine machine = action.machine();
        if (action instanceof Action.Hold
                || action instanceof Action.Release
                || action instanceof Action.Recheck
                || action instanceof Action.Adopt
                || action instanceof Action.SetTimeouts
                || action instanceof Action.SetSecondOwner
                || (action instanceof Action.Annotate annotate && !annotate.marksForDeletion())) {
            return Eligibility.allowed();
        }
        Optional<Detachment> detachment = Detachment.of(machine);
        if (machine.role() != Machine.Role.WORKER) {
            return Eligibility.blocked(BlockReason.CONTROL_PLANE, "we remove only workers");
        }
        if (detachment.isEmpty() && state.sets().of(machine).isEmpty()) {
            return Eligibility.blocked(
                    BlockReason.NO_MACHINE_SET, "they are neither in a MachineSet nor detached by us");
        }
        if (action instanceof Action.GiveBack back
                && !back.set().pool().equals(detachment.orElseThrow().poolOf(machine))) {
            return Eligibility.blocked(BlockReason.NO_MACHINE_SET, "their mark names a MachineSet of another pool");
        }
        // A reattachment undoes our own work, which is just what a policy or a mode that is turned off asks for.
        if (action instanceof Action.GiveBack || action instanceof Action.Annotate) {
            return Eligibility.allowed();
        }
        if (!state.context().modeOf(machine).assigns()) {
            return Eligibility.blocked(BlockReason.MODE_OFF, "the mode is Audit or Off");
        }
        if (!isAskedFor(state, causeOf(machine, command), machine)) {
            return Eligibility.blocked(BlockReason.MODE_OFF, "no policy asks for their removal");
        }
        return Eligibility.allowed();
    }

    /** Only rebalancing deletes a Machine without having detached it. */
    private static Detachment.Cause causeOf(Machine machine, Command command) {
        for (Action action : command.actions()) {
            if (action instanceof Action.Detach detach && detach.machine().equals(machine)) {
                return detach.detachment().cause();
            }
        }
        return Detachment.of(machine).map(Detachment::cause).orElse(Detachment.Cause.REBALANCE);
    }
}
