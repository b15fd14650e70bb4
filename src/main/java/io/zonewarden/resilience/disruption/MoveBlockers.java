package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Says why a pool may not lose a Machine to rebalancing just now, as far as Cluster API's own objects tell. Whether the
 * policy asks for rebalancing, in what mode, and how long ago the last move was, are the caller's to check.
 *
 * @param machines all of one Cluster's
 * @param sets at least that Cluster's
 * @param deployments at least that Cluster's
 */
public record MoveBlockers(
        PlacementConstraints constraints,
        List<Machine> machines,
        List<MachineSet> sets,
        List<MachineDeployment> deployments) {

    public static MoveBlockers of(ClusterState state) {
        return new MoveBlockers(PlacementConstraints.of(state), state.machines(), state.sets(), state.deployments());
    }

    /** Empty when nothing speaks against a move. */
    public Optional<String> on(String pool) {
        return ofCluster()
                .or(() -> unsettled(pool))
                .or(() -> setOf(pool)
                        .flatMap(set -> when(set.desired() < 2, "it has only one Machine")
                                .or(() -> ofTemplate(set))
                                .or(() -> versionSkew(set.template().version()))));
    }

    /** The same for a move that creates the replacement first. A pool of one can make that, and so can a sick Machine in a drained domain. */
    public Optional<String> onSurge(String pool) {
        return ofCluster()
                .or(() -> unsettled(
                        pool,
                        machine -> !machine.healthy()
                                && constraints.policy().domain(machine.zone()).drain()))
                .or(() -> setOf(pool).flatMap(this::ofTemplate));
    }

    /** The MachineSet that owns every Machine of the pool, if one does. */
    public Optional<MachineSet> setOf(String pool) {
        List<Machine> members = members(pool);
        return sets.stream()
                .filter(set -> !members.isEmpty() && members.stream().allMatch(set::owns))
                .findFirst();
    }

    /** Why the pool is not at rest and fully available. The Machines are asked too, as a status lags behind them. */
    public Optional<String> unsettled(String pool) {
        return unsettled(pool, machine -> false);
    }

    private Optional<String> unsettled(String pool, Predicate<Machine> excused) {
        List<Machine> members = members(pool);
        int sick = (int) members.stream().filter(excused).count();
        Optional<MachineSet> set = setOf(pool);
        if (set.isEmpty()) {
            return Optional.of(
                    members.stream().map(SpreadGroup::of).distinct().count() > 1
                            ? "it is rolling out"
                            : "it has no MachineSet to replace a Machine");
        }
        return ofSet(set.get(), members, sick)
                .or(() -> first(members, member -> ofMember(member, excused.test(member))))
                .or(() -> set.get().owner().flatMap(owner -> ofOwner(owner, set.get(), sick)));
    }

    private Optional<String> ofCluster() {
        if (constraints.cluster().paused()) {
            return Optional.of("its Cluster is paused");
        }
        if (constraints.cluster().deleting()) {
            return Optional.of("its Cluster is being deleted");
        }
        return first(machines, machine -> {
            if (machine.deleting() && !machine.detached()) {
                return Optional.of("Machine " + machine.key().name() + " is being deleted");
            }
            // A MachineSet's preflight checks hold back new Machines meanwhile.
            return when(machine.controlPlane() && machine.outdated(), "the control plane is rolling out");
        });
    }

    private static Optional<String> ofSet(MachineSet set, List<Machine> members, int excused) {
        String name = "MachineSet " + set.key().name();
        return when(set.paused(), name + " is paused")
                .or(() -> when(set.deleting(), name + " is being deleted"))
                .or(() -> when(set.movesMachines(), "it is being updated in place"))
                .or(() -> when(!set.observed() || set.desired() != members.size(), "it is scaling"))
                .or(() -> availability(set.available() + excused, set.desired()));
    }

    private static Optional<String> ofMember(Machine machine, boolean excused) {
        String name = "Machine " + machine.key().name();
        return when(machine.deleting(), name + " is being deleted")
                .or(() -> when(machine.markedForDeletion(), name + " is marked for deletion"))
                .or(() -> when(machine.outdated() || machine.updatingInPlace(), "it is rolling out"))
                .or(() -> when(!machine.healthy() && !excused, name + " has no healthy Node"));
    }

    private Optional<String> ofOwner(Owner owner, MachineSet set, int excused) {
        if (!owner.kind().equals("MachineDeployment")) {
            return Optional.empty();
        }
        String name = "MachineDeployment " + owner.name();
        Optional<MachineDeployment> found = deploymentOf(set);
        if (found.isEmpty() || found.get().deleting()) {
            return Optional.of(name + " is being deleted");
        }
        MachineDeployment deployment = found.get();
        int desired = deployment.desired();
        boolean otherSetGrows = sets.stream()
                .anyMatch(other ->
                        other.owner().equals(set.owner()) && !other.uid().equals(set.uid()) && other.desired() > 0);
        return when(deployment.paused(), name + " is paused")
                .or(() -> when(desired != set.desired() || desired != deployment.replicas(), "it is scaling"))
                .or(() -> when(
                        !deployment.observed() || deployment.upToDate() != desired || otherSetGrows,
                        "it is rolling out"))
                .or(() -> availability(deployment.available() + excused, desired));
    }

    private Optional<String> ofTemplate(MachineSet set) {
        String domain = deploymentOf(set)
                .map(MachineDeployment::templateDomain)
                .filter(named -> !named.isEmpty())
                .orElse(set.template().domain());
        return when(!domain.isEmpty(), "its template names the failure domain " + domain)
                .or(() -> when(set.template().hasProviderId(), "its template has a providerID"))
                .or(() -> when(!set.createsMachines(), "MachineSet " + set.key().name() + " may not create Machines"));
    }

    /** By the control plane's Machines, which are cached. Its own object is read only just before a move. */
    private Optional<String> versionSkew(String version) {
        return first(
                machines.stream().filter(Machine::controlPlane).toList(),
                machine -> ControlPlaneVersions.skew(version, machine.version()));
    }

    private Optional<MachineDeployment> deploymentOf(MachineSet set) {
        return set.owner()
                .flatMap(owner -> deployments.stream()
                        .filter(deployment -> deployment.uid().equals(owner.uid()))
                        .findFirst());
    }

    private List<Machine> members(String pool) {
        return machines.stream()
                .filter(machine -> !machine.detached() && machine.pool().equals(pool))
                .toList();
    }

    private static Optional<String> availability(int available, int desired) {
        return when(available < desired, "only " + available + " of its " + desired + " Machines are available");
    }

    private static Optional<String> first(List<Machine> machines, Function<Machine, Optional<String>> objection) {
        return machines.stream().map(objection).flatMap(Optional::stream).findFirst();
    }

    private static Optional<String> when(boolean holds, String reason) {
        return holds ? Optional.of(reason) : Optional.empty();
    }
}
