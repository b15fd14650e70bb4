package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import java.util.Optional;
import java.util.stream.Stream;

/** How much disruption one Cluster can take, whoever causes it. */
public record Budget(MoveBlockers view) {
    /** The moves in flight that are not those of this ZonalPool. */
    public static int movesBeside(String zonalPool, ClusterState state) {
        return new Budget(MoveBlockers.of(state)).moves(zonalPool) + deletions(state);
    }

    /** It is being deleted while its Node is dead, so nothing should wait for it to go. */
    public static boolean mayHang(Machine machine) {
        return machine.deleting() && machine.health().node().down();
    }

    /** 1 while a move that deleted first is in flight. */
    static int deletions(ClusterState state) {
        return state.context()
                        .recorded(MoveFormat.RECORDS)
                        .filter(LastMove::inFlight)
                        .isPresent()
                ? 1
                : 0;
    }

    /** Why no working Machine may be deleted before its replacement exists. */
    Optional<String> againstDeletion() {
        return scaleDown()
                .or(() -> moving().findFirst()
                        .map(machine -> "Machine " + machine.key().name() + " is being moved"));
    }

    /** @param deletions 1 while a move that deleted first is in flight */
    Optional<String> againstSurge(int deletions) {
        return scaleDown()
                .or(() -> Optional.of(
                                "rebalance.maxConcurrent is " + maxConcurrent() + ", and so many moves are in flight")
                        .filter(why -> moves("") + deletions >= maxConcurrent()))
                .or(() -> Optional.of(atLimit()).filter(why -> detachments() <= 0));
    }

    /** How many surge moves may begin. */
    int surges(int deletions) {
        return againstSurge(deletions).isPresent()
                ? 0
                : Math.min(detachments(), maxConcurrent() - deletions - moves(""));
    }

    /** How many more Machines may be detached. One that is being deleted still counts, since it may still be billed. */
    int detachments() {
        return maxDetached()
                - (int) view.machines().stream().filter(Machine::detached).count();
    }

    String atLimit() {
        return "outage.maxDetached allows " + Text.count(maxDetached(), "detached Machine");
    }

    int desiredWorkers() {
        return view.deployments().stream()
                        .filter(deployment -> !deployment.deleting())
                        .mapToInt(MachineDeployment::desired)
                        .sum()
                + view.sets().stream()
                        .filter(set -> !set.deleting()
                                && set.owner()
                                        .filter(owner -> owner.kind().equals("MachineDeployment"))
                                        .isEmpty())
                        .mapToInt(MachineSet::desired)
                        .sum();
    }

    private int maxDetached() {
        return view.constraints().policy().outage().maxDetachedOf(desiredWorkers());
    }

    private int maxConcurrent() {
        return view.constraints().policy().surge().maxConcurrent();
    }

    /** A ZonalPool's drain counts from when it has shrunk a child until the Machines have gone. */
    private int moves(String exceptOfZonalPool) {
        return (int) moving().count()
                + view.deployments().stream()
                        .filter(child -> child.ofZonalPool()
                                && !child.owner().orElseThrow().name().equals(exceptOfZonalPool)
                                && view.constraints()
                                        .policy()
                                        .domain(child.templateDomain())
                                        .drain())
                        .mapToInt(this::surplus)
                        .sum();
    }

    private int surplus(MachineDeployment child) {
        long machines = view.machines().stream()
                .filter(machine -> machine.deployment().equals(child.label()) && !mayHang(machine))
                .count();
        return (int) Math.max(0, machines - child.desired());
    }

    /** A move lasts until its old Machine has gone, or is dead and being deleted, which may hang. */
    private Stream<Machine> moving() {
        return view.machines().stream()
                .filter(machine ->
                        Detachment.of(machine).filter(Detachment::isMove).isPresent()
                                && !mayHang(machine)
                                && !VictimOrder.stays(machine));
    }

    /** A scale-down's marks count, since their Machines are about to go. */
    private Optional<String> scaleDown() {
        return view.machines().stream()
                .filter(machine ->
                        Reattachment.isMarked(machine) || (ScaleDownVictims.markedByUs(machine) && !machine.deleting()))
                .findFirst()
                .map(machine -> "Machine " + machine.key().name() + " is marked for a scale-down");
    }
}
