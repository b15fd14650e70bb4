package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Duration;
import java.util.Optional;

/**
 * cluster-autoscaler counts a pool's Nodes by their Machines' owners. Once that count has stood below {@code replicas} for
 * 15 minutes, it lowers them, or fails to and then scales nothing at all. Any change of the count starts that time anew.
 * So while a MachineSet creates no replacements, one original has it as a second owner half of the time. That is too
 * briefly for the autoscaler to remove the Machine, and the MachineSet ignores what it does not control.
 */
record AutoscalerCount(Assessment assessment) {

    void keepChanging(Proposal proposal) {
        ClusterState state = assessment.state();
        assessment.detached(cause -> true).forEach((name, originals) -> {
            Optional<MachineSet> owing = state.sets().current(name).filter(this::owesInAutoscaledPool);
            Machine first = originals.get(0);
            for (Machine original : originals) {
                Optional<MachineSet> owner = owing.filter(set -> original.equals(first) && isCountedNow(first));
                if (owner.isPresent() != original.hasSecondOwner()) {
                    proposal.add(Command.silent(new Action.SetSecondOwner(original, owner)));
                }
            }
        });
    }

    private boolean owesInAutoscaledPool(MachineSet set) {
        ClusterState state = assessment.state();
        return set.createsMachines()
                && state.sets().members(set).size() < set.desired()
                && state.pool(set.pool()).autoscaled();
    }

    private boolean isCountedNow(Machine original) {
        ClusterState state = assessment.state();
        Duration detached =
                Duration.between(Detachment.of(original).orElseThrow().since(), state.now());
        return state.context().modeOf(original).assigns()
                && detached.dividedBy(state.settings().provisionTimeout().dividedBy(2)) % 2 == 1;
    }
}
