package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A Cluster's MachineSets, and the Machines that each controls. */
public final class MachineSetIndex {
    private final List<MachineSet> all;
    private final Map<String, MachineSet> byUid = new HashMap<>();
    private final Map<String, List<Machine>> byOwner = new HashMap<>();

    MachineSetIndex(List<MachineSet> sets, List<Machine> machines) {
        all = sets;
        sets.forEach(set -> byUid.putIfAbsent(set.uid(), set));
        for (Machine machine : machines) {
            machine.owner()
                    .ifPresent(owner -> byOwner.computeIfAbsent(owner.uid(), first -> new ArrayList<>())
                            .add(machine));
        }
    }

    public List<MachineSet> all() {
        return all;
    }

    public Optional<MachineSet> of(Machine machine) {
        return machine.owner().map(owner -> byUid.get(owner.uid()));
    }

    /** Those that are being deleted too: a MachineSet counts them, and so does not replace them. */
    public List<Machine> members(MachineSet set) {
        return Collections.unmodifiableList(byOwner.getOrDefault(set.uid(), List.of()));
    }

    /** Empty if it is gone or being deleted. */
    public Optional<MachineSet> named(String name) {
        return all.stream()
                .filter(set -> set.key().name().equals(name) && !set.deleting())
                .findFirst();
    }

    /** Empty too if a rollout has passed it. */
    public Optional<MachineSet> current(String name) {
        return named(name).filter(set -> !isRolledPast(set));
    }

    public boolean isRolledPast(MachineSet set) {
        return set.owner().isPresent()
                && all.stream()
                        .anyMatch(other -> other.owner().equals(set.owner()) && other.revision() > set.revision());
    }
}
