package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Marks;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Whether a candidate may be disrupted, whichever {@link Method} names it. The budget is apart. */
public final class EligibilityCheck {
    /** A MachineSet replaces a detached Machine at once, unless something stops it. */
    private static final Duration CREATION = Duration.ofSeconds(30);

    private record OfSet(String uid, Detachment.Cause cause, Candidate.Way way) {}

    private final Map<OfSet, Eligibility> bySet = new HashMap<>();
    private final Assessment assessment;
    private final ClusterState state;
    private final Replacements replacements;

    EligibilityCheck(Assessment assessment, Replacements replacements) {
        this.assessment = assessment;
        this.state = assessment.state();
        this.replacements = replacements;
    }

    Eligibility of(Candidate candidate) {
        Machine machine = candidate.machine();
        Eligibility mode = Eligibility.in(state.context().modeOf(machine));
        if (candidate.way() == Candidate.Way.HOLD) {
            return mode;
        }
        Pool pool = state.pool(machine.pool());
        if (candidate.cause() == Detachment.Cause.DRAIN && pool.zonalPool().isPresent()) {
            return inZonalPool(pool, mode);
        }
        return ofMachine(machine)
                .and(() -> mode)
                .and(() -> state.sets()
                        .of(machine)
                        .map(set -> bySet.computeIfAbsent(
                                new OfSet(set.uid(), candidate.cause(), candidate.way()),
                                first -> ofSet(candidate, set)))
                        .orElseGet(EligibilityCheck::noMachineSet))
                .and(() -> sickOnesFirst(candidate, pool));
    }

    /** What a Machine itself has against being taken out of its pool. */
    static Eligibility ofMachine(Machine machine) {
        if (machine.controlPlane()) {
            return Eligibility.blocked(
                    BlockReason.CONTROL_PLANE,
                    "we never remove a control plane Machine ourselves",
                    "with controlPlane: Balance, KubeadmControlPlane's own rollout moves it after the workers");
        }
        if (machine.etcd()) {
            return Eligibility.blocked(BlockReason.CONTROL_PLANE, "it is a member of etcd");
        }
        if (machine.role() == Machine.Role.MACHINE_POOL) {
            return Eligibility.blocked(
                    BlockReason.NO_MACHINE_SET,
                    "its MachinePool decides where it runs",
                    "change that pool's failureDomains");
        }
        if (machine.stays()) {
            return stays("it");
        }
        if (machine.owner().filter(owner -> owner.kind().equals("MachineSet")).isEmpty()) {
            return noMachineSet();
        }
        if (machine.paused()) {
            return paused("it");
        }
        return Mode.of(machine).map(Eligibility::in).orElse(Eligibility.allowed());
    }

    /** Whether a ZonalPool may drain a domain by shrinking its child there. Cluster API chooses which Machine then goes. */
    public static Eligibility ofZonalChild(Pool child) {
        Optional<MachineDeployment> autoscaled = child.deployment().filter(MachineDeployment::autoscaled);
        if (autoscaled.isPresent()) {
            return Eligibility.blocked(
                    BlockReason.AUTOSCALED,
                    autoscaled.get().key().name() + " is autoscaled, so the others do not grow in its place",
                    "drain its Nodes with kubectl, and scale it to 0");
        }
        return child.staying()
                .map(machine -> stays("Machine " + machine.name() + " of its ZonalPool's child"))
                .orElse(Eligibility.allowed());
    }

    /** Blocked while the set owes replacements that it does not create. */
    static Eligibility ofCreation(ClusterState state, MachineSet set) {
        if (!set.createsMachines() || state.sets().members(set).size() >= set.desired()) {
            return Eligibility.allowed();
        }
        String cause = "MachineSet " + set.key().name() + " is not creating Machines";
        if (!set.blocked().isEmpty()) {
            return Eligibility.blocked(BlockReason.POOL_UNSETTLED, cause + " (" + set.blocked() + ")");
        }
        boolean overdue = state.machines().stream()
                .flatMap(machine -> Detachment.of(machine).stream())
                .filter(detachment -> detachment.machineSet().equals(set.key().name()))
                .map(Detachment::since)
                .max(Comparator.naturalOrder())
                .filter(latest -> latest.plus(CREATION).isBefore(state.now()))
                .isPresent();
        return overdue
                ? Eligibility.blocked(BlockReason.POOL_UNSETTLED, cause, "see its conditions and Events")
                : Eligibility.allowed();
    }

    private Eligibility ofSet(Candidate candidate, MachineSet set) {
        Eligibility placed = ofTemplate(set)
                .and(() -> Eligibility.in(state.context().modeOf(set.template())))
                .and(() -> replacements.placement(state, candidate.machine(), set))
                .and(() -> candidate.way() == Candidate.Way.DETACH ? ofDetaching(set) : Eligibility.allowed());
        if (candidate.cause().isMove()) {
            Eligibility movable = placed.and(() -> new MoveBlockers(assessment).of(candidate, set));
            return candidate.cause() == Detachment.Cause.REBALANCE
                    ? movable.and(() -> replacements.version(state, set))
                    : movable;
        }
        // Under OnDelete, a set that a rollout has passed creates nothing, and the next set makes up for it.
        if (set.deleting() || !(set.createsMachines() || state.sets().isRolledPast(set))) {
            return placed.and(() -> MoveBlockers.mayNotCreate(set));
        }
        return placed.and(() -> ofCreation(state, set)).and(() -> replacements.preflight(state, set));
    }

    private Eligibility ofDetaching(MachineSet set) {
        if (state.pool(set.pool())
                .deployment()
                .filter(MachineDeployment::karpenter)
                .isPresent()) {
            return Eligibility.blocked(
                    BlockReason.NEEDS_ITS_OWNER,
                    "Karpenter would scale its pool to zero in trying to remove a detached Machine",
                    "delete its NodeClaim to have it replaced");
        }
        return replacements.detachment(state, set);
    }

    private static Eligibility ofTemplate(MachineSet set) {
        if (set.paused()) {
            return paused("MachineSet " + set.key().name());
        }
        if (!set.template().domain().isEmpty()) {
            return Eligibility.blocked(
                    BlockReason.PINNED,
                    "its template fixes where it runs, as it names the failure domain "
                            + set.template().domain(),
                    "remove spec.failureDomain from the template");
        }
        if (set.template().hasProviderId()) {
            return Eligibility.blocked(BlockReason.PINNED, "its template fixes where it runs, as it has a providerID");
        }
        return Eligibility.allowed();
    }

    private Eligibility inZonalPool(Pool child, Eligibility mode) {
        boolean alone = state.pools().stream()
                        .filter(pool -> pool.zonalPool().equals(child.zonalPool()))
                        .count()
                == 1;
        return ofZonalChild(child).and(() -> {
            if (alone) {
                return Eligibility.blocked(
                        BlockReason.PINNED, "its ZonalPool has no other domain", "add one to its spec.domains");
            }
            return mode instanceof Eligibility.Allowed
                    ? Eligibility.blocked(BlockReason.ZONAL_POOL, "its ZonalPool moves it")
                    : mode;
        });
    }

    private Eligibility sickOnesFirst(Candidate candidate, Pool pool) {
        boolean waits = candidate.cause() == Detachment.Cause.DRAIN
                && candidate.machine().isReady()
                && pool.machinesAndDetached().stream()
                        .anyMatch(other -> !other.isReady()
                                && !other.deleting()
                                && !other.detached()
                                && state.policy().domain(other.zone()).drain());
        return waits
                ? Eligibility.blocked(BlockReason.OTHERS_FIRST, "its pool's sick Machines go first")
                : Eligibility.allowed();
    }

    private static Eligibility noMachineSet() {
        return Eligibility.blocked(
                BlockReason.NO_MACHINE_SET,
                "it has no MachineSet to replace it",
                "create another Machine and delete this one");
    }

    private static Eligibility stays(String what) {
        return Eligibility.blocked(BlockReason.STAYS, what + " is annotated " + Marks.STAY, "remove that annotation");
    }

    private static Eligibility paused(String what) {
        return Eligibility.blocked(BlockReason.PAUSED, what + " is paused", "remove the annotation " + Names.PAUSED);
    }
}
