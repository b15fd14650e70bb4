package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Owner;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Machines that are spread against each other, and the objects that keep them, as Cluster API counts them.
 *
 * @param name as {@link Machine#pool} gives it
 */
public record Pool(
        String name, Optional<MachineDeployment> deployment, List<MachineSet> sets, List<Machine> machinesAndDetached) {

    public static Pool empty(String name) {
        return new Pool(name, Optional.empty(), List.of(), List.of());
    }

    /** Those that are being deleted too. */
    public List<Machine> machines() {
        return machinesAndDetached.stream()
                .filter(machine -> !machine.detached())
                .toList();
    }

    /** By cluster-autoscaler. */
    public boolean autoscaled() {
        return deployment.filter(MachineDeployment::autoscaled).isPresent();
    }

    public int desired() {
        if (deployment.isPresent()) {
            return deployment.get().deleting() ? 0 : deployment.get().desired();
        }
        return sets.stream()
                .filter(set -> !set.deleting())
                .mapToInt(MachineSet::desired)
                .sum();
    }

    /** How many Ready Machines it lacks. One does not count before its MachineSet calls it available, or once it is marked. */
    public int shortfall() {
        long ready = 0;
        for (MachineSet set : sets) {
            long staying = machinesAndDetached.stream()
                    .filter(machine -> set.owns(machine) && machine.isReady() && !machine.markedForDeletion())
                    .count();
            ready += Math.min(Math.min(set.available(), set.desired()), staying);
        }
        return (int) Math.max(0, desired() - ready);
    }

    /** The MachineSet that owns every one of its Machines, if one does. */
    public Optional<MachineSet> onlySet() {
        List<Machine> members = machines();
        return sets.stream()
                .filter(set -> !members.isEmpty() && members.stream().allMatch(set::owns))
                .findFirst();
    }

    public Optional<MachineSet> latestSet() {
        return sets.stream().max(Comparator.comparing(MachineSet::revision));
    }

    /** The domain that its template names, or "". Such a pool is not meant to be spread. */
    public String templateDomain() {
        return deployment.map(MachineDeployment::templateDomain).orElse("");
    }

    /** The ZonalPool whose child it is. */
    public Optional<String> zonalPool() {
        return deployment
                .flatMap(MachineDeployment::owner)
                .filter(owner -> owner.kind().equals("ZonalPool"))
                .map(Owner::name);
    }

    /** One of its Machines that is annotated to stay. */
    public Optional<Machine> staying() {
        return machines().stream()
                .filter(machine -> machine.stays() && !machine.deleting())
                .findFirst();
    }
}
