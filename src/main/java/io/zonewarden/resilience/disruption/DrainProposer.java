package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.resilience.health.DomainHealth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Begins the surge moves that empty a drained domain. {@link SurgeProposer} sees them through. */
record DrainProposer(Settings settings) implements Proposer {
    static final String BEGAN = "MoveStarted";

    private static final String AUDITING = "Audit mode: would move it";

    @Override
    public Proposal propose(ClusterState state, Replacements replacements) {
        List<Draining> left = survey(state, replacements);
        if (left.isEmpty()) {
            return Proposal.NONE;
        }
        boolean underWay = left.stream()
                .anyMatch(item -> item.state() == Draining.State.NEXT || item.state() == Draining.State.MOVING);
        List<Command> commands = new ArrayList<>();
        List<Notice> notices = new ArrayList<>();
        for (Draining item : left) {
            Machine machine = item.machine();
            if (item.state() == Draining.State.NEXT) {
                Detachment detachment = Detachment.from(
                        new MachineSetIndex(state).setOf(machine).orElseThrow(), Detachment.Cause.DRAIN, state.now());
                commands.add(Command.of(
                        Notice.normal(
                                BEGAN,
                                "Domain " + machine.zone()
                                        + " is drained, so these go once their replacements are Ready"),
                        new Action.Detach(machine, detachment, Map.of())));
            } else if (item.state() == Draining.State.UNMOVABLE) {
                notices.add(Notice.warning("DrainIncomplete", "Cannot be moved, as " + item.reason())
                        .about(machine));
            } else if (item.reason().equals(AUDITING)) {
                notices.add(Notice.normal("WouldDrain", "Audit mode: would move out of " + machine.zone())
                        .about(machine));
            } else if (!underWay) {
                notices.add(Notice.normal("DrainWaiting", "The drain waits, as " + item.reason())
                        .about(machine));
            }
        }
        // Pauses end with time, and providers' templates are not watched.
        return new Proposal(commands, Notice.merged(notices), Optional.of(Duration.ofSeconds(15)), Optional.empty());
    }

    /** Every Machine in a drained domain, and what becomes of it. */
    List<Draining> survey(ClusterState state, Replacements replacements) {
        List<Machine> left = state.machines().stream()
                .filter(machine -> state.policy().domain(machine.zone()).drain())
                .sorted(Comparator.comparing(MachineSetIndex::isReady))
                .toList();
        Set<String> withSick = left.stream()
                .filter(machine -> !MachineSetIndex.isReady(machine) && !machine.deleting() && !machine.detached())
                .map(Machine::pool)
                .collect(Collectors.toSet());
        if (left.isEmpty()) {
            return List.of();
        }
        MoveBlockers view = MoveBlockers.of(state);
        Budget budget = new Budget(view);
        RebalanceMoves moves = new RebalanceMoves(view.constraints(), view.machines(), state.now());
        ReplacementCapacity capacity = new ReplacementCapacity(state, settings);
        int deletions = Budget.deletions(state);
        Optional<String> paused = DomainHealth.of(state)
                .againstDrains(state.policy(), DomainHealth.grace(state.policy(), settings))
                .or(() -> budget.againstSurge(deletions));
        Map<String, Optional<String>> byPool = new HashMap<>();
        int room = budget.surges(deletions);
        List<Draining> all = new ArrayList<>();
        for (Machine machine : left) {
            Optional<Draining> settled = withoutUs(machine, state, view.constraints(), replacements);
            if (settled.isPresent()) {
                all.add(settled.get());
                continue;
            }
            boolean hasRoom = room > 0;
            Optional<String> wait = paused.or(() -> byPool.computeIfAbsent(
                            machine.pool(),
                            pool -> SurgeProposer.pause(view.machines(), pool, state.now())
                                    .or(() -> view.onSurge(pool))))
                    .or(() -> Optional.of("its pool's sick Machines go first")
                            .filter(why -> MachineSetIndex.isReady(machine) && withSick.contains(machine.pool())))
                    .or(() -> Optional.of(AUDITING)
                            .filter(why -> Detacher.audits(
                                    machine,
                                    new MachineSetIndex(state).setOf(machine).orElseThrow(),
                                    state)))
                    .or(() -> Optional.of("other Machines go first").filter(why -> !hasRoom))
                    .or(() -> moves.hasTarget(machine) && capacity.reserveFor(machine)
                            ? Optional.empty()
                            : Optional.of("no other domain is open and well for its pool"));
            room -= wait.isEmpty() ? 1 : 0;
            all.add(new Draining(
                    machine, wait.isEmpty() ? Draining.State.NEXT : Draining.State.WAITING, wait.orElse("")));
        }
        return all;
    }

    /** A Machine that is on its way already, or that no move of ours could take out. */
    private static Optional<Draining> withoutUs(
            Machine machine, ClusterState state, PlacementConstraints constraints, Replacements replacements) {
        MachineSetIndex pools = new MachineSetIndex(state);
        if (machine.deleting() || (machine.detached() && !VictimOrder.stays(machine))) {
            return Optional.of(new Draining(
                    machine,
                    Draining.State.MOVING,
                    machine.deleting() ? "it is being deleted" : "it is detached, until its replacement is Ready"));
        }
        Optional<MachineDeployment> child = pools.deployment(machine.pool()).filter(MachineDeployment::ofZonalPool);
        if (child.isPresent()) {
            return Optional.of(inZonalPool(machine, child.get(), state));
        }
        Optional<String> why = machine.controlPlane()
                ? Optional.of("we never remove a control plane Machine. Set controlPlane: Steer"
                        + machine.owner()
                                .map(owner -> ". " + ControlPlaneAdvisor.rollOut(owner, state.cluster()))
                                .orElse(", and replace it"))
                : Detacher.exemption(machine, state)
                        .or(() -> Optional.of(
                                        "its pool has no other domain; add one to " + PlacementConstraints.DOMAINS)
                                .filter(only ->
                                        constraints.domainsFor(machine.pool()).equals(List.of(machine.zone()))
                                                && state.cluster().domains().size() > 1))
                        .or(() -> pools.setOf(machine).flatMap(set -> replacements.objection(machine, set)));
        return why.map(reason -> new Draining(machine, Draining.State.UNMOVABLE, reason));
    }

    /** A ZonalPool drains a domain by shrinking its child there, where it may. */
    private static Draining inZonalPool(Machine machine, MachineDeployment child, ClusterState state) {
        if (child.autoscaled()) {
            return new Draining(
                    machine,
                    Draining.State.UNMOVABLE,
                    "its ZonalPool's child is autoscaled; drain its Nodes with kubectl, and scale it to 0");
        }
        if (state.machines().stream()
                .anyMatch(other -> VictimOrder.stays(other)
                        && !other.deleting()
                        && other.pool().equals(machine.pool()))) {
            return new Draining(
                    machine,
                    Draining.State.UNMOVABLE,
                    "a Machine of its ZonalPool's child is annotated " + VictimOrder.STAY + "; remove that annotation");
        }
        if (state.deployments().stream()
                .noneMatch(sibling -> sibling.owner().equals(child.owner()) && !sibling.equals(child))) {
            return new Draining(
                    machine,
                    Draining.State.UNMOVABLE,
                    "its ZonalPool has no other domain; add one to its spec.domains");
        }
        return state.context().modeOf(machine).assigns()
                ? new Draining(machine, Draining.State.MOVING, "its ZonalPool moves it")
                : new Draining(machine, Draining.State.WAITING, AUDITING);
    }
}
