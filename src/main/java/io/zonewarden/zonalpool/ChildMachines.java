package io.zonewarden.zonalpool;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What is below a MachineDeployment. Its status lags behind these, and does not say why it cannot grow. */
record ChildMachines(List<MachineSet> sets, List<Machine> machines) {
    static final ChildMachines NONE = new ChildMachines(List.of(), List.of());

    ChildMachines of(Child child) {
        List<MachineSet> own = sets.stream()
                .filter(set -> set.owner()
                        .filter(owner -> owner.uid().equals(child.uid()))
                        .isPresent())
                .toList();
        return new ChildMachines(
                own,
                machines.stream()
                        .filter(machine -> own.stream().anyMatch(set -> set.owns(machine)))
                        .toList());
    }

    /** How many such Machines are not being deleted. Empty without a MachineSet, as for a Deployment. */
    Optional<Integer> count(Predicate<Machine> counted) {
        return sets.isEmpty()
                ? Optional.empty()
                : Optional.of((int) machines.stream()
                        .filter(machine -> !machine.deleting() && counted.test(machine))
                        .count());
    }

    boolean observed() {
        return sets.stream().allMatch(MachineSet::observed);
    }

    boolean rolling() {
        long latest = sets.stream().mapToLong(MachineSet::revision).max().orElse(0);
        return sets.stream()
                .filter(set -> set.revision() < latest)
                .anyMatch(set -> set.desired() > 0 || machines.stream().anyMatch(set::owns));
    }

    /** Cluster API's reason for not creating the Machines that are missing. */
    Optional<String> blocked() {
        return sets.stream()
                .filter(set -> !set.blocked().isEmpty()
                        && machines.stream().filter(set::owns).count() < set.desired())
                .map(MachineSet::blocked)
                .findFirst();
    }
}
