package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Stands before every write that removes a Machine or has Cluster API remove one. Proposers act on marks, which others
 * can write too, so it checks the role, the owner, the mode and the policy whichever proposer asks.
 */
record RemovalGuard(ClusterState state) {
    /** The proposal with a warning in place of each command that is refused. */
    Proposal screen(Proposal proposal) {
        List<Command> allowed = new ArrayList<>();
        List<Notice> refusals = new ArrayList<>();
        for (Command command : proposal.commands()) {
            refusal(command).ifPresentOrElse(refusals::add, () -> allowed.add(command));
        }
        return proposal.with(allowed, Notice.merged(refusals));
    }

    private Optional<Notice> refusal(Command command) {
        for (Action action : command.actions()) {
            Optional<String> objection = objection(action, command);
            if (objection.isPresent()) {
                return Optional.of(Notice.warning(
                                "RemovalRefused",
                                "Left as they are, since " + objection.get()
                                        + "; delete them yourself if they should go")
                        .about(action.machine()));
            }
        }
        return Optional.empty();
    }

    private Optional<String> objection(Action action, Command command) {
        Machine machine = action.machine();
        if (action instanceof Action.Release
                || (action instanceof Action.Annotate annotate && !annotate.marksForDeletion())) {
            return Optional.empty();
        }
        MachineSetIndex pools = new MachineSetIndex(state);
        Optional<Detachment> detachment = Detachment.of(machine);
        if (machine.role() != Machine.Role.WORKER) {
            return Optional.of("we remove only workers");
        }
        if (detachment.isEmpty() && pools.setOf(machine).isEmpty()) {
            return Optional.of("they are neither in a MachineSet nor detached by us");
        }
        if (action instanceof Action.GiveBack back
                && !back.set().pool().equals(pools.poolOf(machine, detachment.orElseThrow()))) {
            return Optional.of("their mark names a MachineSet of another pool");
        }
        // A swap undoes our own work, which is just what a policy or a mode that is turned off asks for.
        if (action instanceof Action.GiveBack || action instanceof Action.Annotate) {
            return Optional.empty();
        }
        if (!state.context().modeOf(machine).assigns()) {
            return Optional.of("the mode is Audit or Off");
        }
        if (!isAskedFor(causeOf(machine, command), machine)) {
            return Optional.of("no policy asks for their removal");
        }
        return Optional.empty();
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

    private boolean isAskedFor(Detachment.Cause cause, Machine machine) {
        PlacementPolicy policy = state.policy();
        return switch (cause) {
            // Under Hold, what Replace began is seen through.
            case OUTAGE, FAILED_LAUNCH ->
                machine.detached() ? policy.outage().holds() : policy.outage().replaces();
            case DRAIN -> policy.domain(machine.zone()).drain();
            case REBALANCE -> policy.rebalance();
        };
    }
}
