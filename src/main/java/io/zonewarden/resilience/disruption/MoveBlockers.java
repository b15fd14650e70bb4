package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.ControlPlaneVersions;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.placement.rule.PoolMode;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** What more it takes to move a Machine that we need not: a Cluster and a pool that are at rest. */
public final class MoveBlockers {
    private final Assessment assessment;
    private final ClusterState state;

    MoveBlockers(Assessment assessment) {
        this.assessment = assessment;
        this.state = assessment.state();
    }

    /** A move is the last thing that a Cluster in trouble needs. */
    public static Eligibility ofDrains(DomainHealth health, PlacementPolicy policy, Duration outageGrace) {
        if (health.blind()) {
            return unsettledCluster("the Cluster's Nodes cannot be seen");
        }
        for (DomainHealth.Failure outage : health.failures(outageGrace)) {
            if (!outage.isLoneNode() && !policy.domain(outage.domain()).drain()) {
                return unsettledCluster("domain " + outage.domain() + " is out");
            }
        }
        return Eligibility.allowed();
    }

    /** Beyond doubt: a Node under pressure is Ready, and is the first that a MachineSet removes. */
    public static boolean isSound(Machine machine) {
        return machine.isReady() && !machine.health().knownUnhealthy();
    }

    static Eligibility mayNotCreate(MachineSet set) {
        return unsettled("MachineSet " + set.key().name() + " may not create Machines");
    }

    /** The same for every Machine of the set. */
    Eligibility of(Candidate candidate, MachineSet set) {
        Pool pool = state.pool(candidate.machine().pool());
        boolean surges = candidate.way() == Candidate.Way.DETACH;
        Eligibility atRest = ofCluster()
                .and(() -> surges ? ofFailedMoves(pool) : Eligibility.allowed())
                // A sick Machine in a drained domain is what the move is for.
                .and(() -> ofPool(
                        pool,
                        machine -> surges
                                && !isSound(machine)
                                && state.policy().domain(machine.zone()).drain()))
                .and(() -> set.createsMachines() ? Eligibility.allowed() : mayNotCreate(set));
        if (candidate.cause() == Detachment.Cause.DRAIN) {
            return ofOtherDomains(candidate.machine())
                    .and(() -> ofDrains(
                            assessment.health(), state.policy(), state.context().outageGrace()))
                    .and(() -> atRest)
                    .and(() -> new RebalanceMoves(assessment.constraints(), state.machines(), state.now())
                                    .hasTarget(candidate.machine())
                            ? Eligibility.allowed()
                            : Budget.noRoom());
        }
        // NewPools places the replacements that an outage or a drain calls for, and no others.
        if (candidate.cause() == Detachment.Cause.REBALANCE
                && PoolMode.of(state, set.template(), pool.name()) == Mode.OFF) {
            return Eligibility.blocked(BlockReason.MODE_OFF, "the mode NewPools leaves it alone");
        }
        return surges ? atRest : atRest.and(() -> ofDeletionFirst(set));
    }

    /** Whether the pool is at rest and fully available. The Machines are asked too, as a status lags behind them. */
    Eligibility ofPool(Pool pool, Predicate<Machine> excused) {
        List<Machine> members = pool.machines();
        MachineSet set = pool.onlySet().orElse(null);
        if (set == null) {
            return unsettled(
                    members.stream().map(SpreadGroup::of).distinct().count() > 1
                            ? "it is rolling out"
                            : "it has no MachineSet to replace a Machine");
        }
        int sick = (int) members.stream().filter(excused).count();
        Eligibility verdict = ofSet(set, members.size(), sick);
        for (Machine member : members) {
            verdict = verdict.and(() -> ofMember(member, excused.test(member)));
        }
        return verdict.and(() -> ofDeployment(pool, set, sick));
    }

    private Eligibility ofCluster() {
        if (!state.cluster().active()) {
            return unsettledCluster("its Cluster is " + (state.cluster().paused() ? "paused" : "being deleted"));
        }
        for (Machine machine : state.machines()) {
            if (machine.deleting() && !machine.detached() && !machine.isDead(state.now())) {
                return unsettledCluster("Machine " + machine.name() + " is being deleted");
            }
            // A MachineSet's preflight checks hold back new Machines meanwhile.
            if (machine.controlPlane() && machine.outdated()) {
                return unsettledCluster("the control plane is rolling out");
            }
        }
        return Eligibility.allowed();
    }

    private Eligibility ofOtherDomains(Machine machine) {
        if (state.cluster().domains().size() > 1
                && assessment.constraints().domainsFor(machine.pool()).equals(List.of(machine.zone()))) {
            return Eligibility.blocked(
                    BlockReason.PINNED, "its pool has no other domain", "add one to " + Marks.DOMAINS);
        }
        return Eligibility.allowed();
    }

    private Eligibility ofFailedMoves(Pool pool) {
        for (Machine machine : pool.machinesAndDetached()) {
            Optional<Instant> until = SurgeMoves.pausedUntil(machine).filter(state.now()::isBefore);
            if (until.isPresent()) {
                return Eligibility.blocked(
                        BlockReason.POOL_UNSETTLED,
                        "a move of its pool has failed, and the next waits until " + until.get(),
                        "to try sooner, remove the annotation " + Marks.MOVE_FAILED + " from Machine "
                                + machine.name());
            }
        }
        return Eligibility.allowed();
    }

    /** The version is that of the control plane's Machines, which are cached. Its own object is read just before a move. */
    private Eligibility ofDeletionFirst(MachineSet set) {
        if (set.desired() < 2) {
            return unsettled("it has only one Machine");
        }
        return Replacements.ofVersions(state.pool(SpreadGroup.CONTROL_PLANE).machines().stream()
                .flatMap(member -> ControlPlaneVersions.skew(set.template().version(), member.version()).stream())
                .findFirst());
    }

    private static Eligibility ofSet(MachineSet set, int members, int excused) {
        if (set.paused() || set.deleting()) {
            return unsettled("MachineSet " + set.key().name() + (set.paused() ? " is paused" : " is being deleted"));
        }
        if (set.movesMachines()) {
            return unsettled("it is being updated in place");
        }
        if (!set.observed() || set.desired() != members) {
            return unsettled("it is scaling");
        }
        return ofAvailability(set.available() + excused, set.desired());
    }

    private static Eligibility ofMember(Machine machine, boolean excused) {
        if (machine.deleting() || machine.markedForDeletion()) {
            return unsettled("Machine " + machine.name()
                    + (machine.deleting() ? " is being deleted" : " is marked for deletion"));
        }
        if (machine.outdated() || machine.updatingInPlace()) {
            return unsettled("it is rolling out");
        }
        return excused || isSound(machine)
                ? Eligibility.allowed()
                : unsettled("Machine " + machine.name() + " has no healthy Node");
    }

    private static Eligibility ofDeployment(Pool pool, MachineSet set, int excused) {
        Owner owner = set.owner()
                .filter(found -> found.kind().equals("MachineDeployment"))
                .orElse(null);
        if (owner == null) {
            return Eligibility.allowed();
        }
        MachineDeployment deployment = pool.deployment()
                .filter(found -> found.uid().equals(owner.uid()) && !found.deleting())
                .orElse(null);
        if (deployment == null || deployment.paused()) {
            return unsettled(
                    "MachineDeployment " + owner.name() + (deployment == null ? " is being deleted" : " is paused"));
        }
        if (deployment.desired() != set.desired() || deployment.desired() != deployment.replicas()) {
            return unsettled("it is scaling");
        }
        boolean otherSetGrows = pool.sets().stream()
                .anyMatch(other ->
                        other.owner().equals(set.owner()) && !other.uid().equals(set.uid()) && other.desired() > 0);
        if (!deployment.observed() || deployment.upToDate() != deployment.desired() || otherSetGrows) {
            return unsettled("it is rolling out");
        }
        return ofAvailability(deployment.available() + excused, deployment.desired());
    }

    private static Eligibility ofAvailability(int available, int desired) {
        return available < desired
                ? unsettled("only " + available + " of its " + desired + " Machines are available")
                : Eligibility.allowed();
    }

    private static Eligibility unsettled(String cause) {
        return Eligibility.blocked(BlockReason.POOL_UNSETTLED, cause);
    }

    private static Eligibility unsettledCluster(String cause) {
        return Eligibility.blocked(BlockReason.CLUSTER_UNSETTLED, cause);
    }
}
