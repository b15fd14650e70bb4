package io.zonewarden.resilience.disruption;

import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.health.BackOffJudge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** Our controllers at work on a {@link SimulatedCluster}. Every write is checked against the promises, on the model's own counts. */
final class Simulation {
    private static final Settings SETTINGS = Settings.of(new Environment(Map.of()));
    private static final List<String> MARKS = List.of(
            Machine.DETACHED, Names.SKIP_REMEDIATION, Names.DELETE_MACHINE, Holds.EXPIRED, "zonewarden.io/move-failed");

    final SimulatedCluster world;
    final List<Action> writes = new ArrayList<>();
    final Set<String> said = new LinkedHashSet<>();

    /** One in so many writes is the leader's last. 0 for none. */
    int crashesOneIn;

    Optional<String> objection = Optional.empty();

    private final long seed;
    private final Random random;
    private final Set<String> markedSinceDisturbance = new HashSet<>();

    Simulation(long seed, int replicas) {
        this.seed = seed;
        // Neighbouring seeds give Random nearly the same first values.
        random = new Random(new SplittableRandom(seed).nextLong());
        world = new SimulatedCluster(random, replicas);
        world.beforeScaleDown = victim -> {
            if (markedSinceDisturbance.contains(victim.name())) {
                requireSpare(victim);
            }
        };
        settle();
    }

    Simulation policy(String spec) {
        world.policy(spec);
        return this;
    }

    Simulation zone(String name, SimulatedCluster.Zone state) {
        world.zones.put(name, state);
        return disturbed();
    }

    Simulation scale(int replicas) {
        world.replicas = replicas;
        return disturbed();
    }

    /** A mark that was right when it was written may not be after this. */
    Simulation disturbed() {
        markedSinceDisturbance.clear();
        return this;
    }

    Simulation run(int minutes) {
        for (int ticks = 0; ticks < minutes * 60 / SimulatedCluster.TICK.toSeconds(); ticks++) {
            tick();
        }
        return this;
    }

    /** Runs until the pool is whole and no mark of ours is left. */
    Simulation settle() {
        for (int ticks = 0, quiet = 0; quiet < 3; ticks++) {
            assertThat(ticks)
                    .as(() -> "history " + seed + " never ends clean: "
                            + world.machines.stream()
                                    .map(machine -> machine.object.toString())
                                    .toList() + said)
                    .isLessThan(2_000);
            int before = writes.size();
            tick();
            world.machines.stream()
                    .filter(this::isLeftToTheOperator)
                    .toList()
                    .forEach(machine -> machine.delete(world.snapshot().now()));
            boolean whole = world.sets.size() == 1
                    && world.ready() == world.replicas
                    && world.workers().size() == world.replicas;
            quiet = whole && writes.size() == before && world.machines.stream().noneMatch(Simulation::isMarked)
                    ? quiet + 1
                    : 0;
        }
        return this;
    }

    static boolean isMarked(SimulatedMachine machine) {
        return machine.view().detached() || MARKS.stream().anyMatch(machine::has);
    }

    List<SimulatedMachine> workersIn(String zone) {
        return world.workers().stream()
                .filter(worker -> worker.zone().equals(zone))
                .sorted(Comparator.comparing(SimulatedMachine::name))
                .toList();
    }

    List<String> names() {
        return world.workers().stream().map(SimulatedMachine::name).toList();
    }

    String ready() {
        return world.spread(SimulatedMachine::ready);
    }

    String detached() {
        return world.spread(machine -> machine.view().detached());
    }

    private void tick() {
        world.tick();
        world.records.put(ClusterRecords.BACK_OFFS.name(), BackOffJudge.record(world.snapshot(), SETTINGS));

        ClusterState snapshot = world.snapshot();
        List<Proposal> proposals = new Proposers(SETTINGS).ask(snapshot, (machine, set) -> objection);
        proposals.forEach(proposal -> proposal.notices().forEach(this::say));
        for (Command command : Proposers.commands(proposals, any -> true)) {
            command.record()
                    .ifPresent(move -> world.records.put(
                            ClusterRecords.REBALANCE.name(),
                            MoveFormat.RECORDS.configMap("ours", snapshot.cluster(), move)));
            for (Action action : command.actions()) {
                if (crashesOneIn > 0 && random.nextInt(crashesOneIn) == 0) {
                    return;
                }
                write(action, snapshot);
            }
            command.done().ifPresent(this::say);
        }
    }

    /** It has no MachineSet to go back to, its policy has gone, and an Event has said so. */
    private boolean isLeftToTheOperator(SimulatedMachine machine) {
        return machine.view().detached()
                && said.stream()
                        .anyMatch(text -> text.matches("RemovalRefused: .*no policy.*\\b" + machine.name() + "\\b.*"))
                && !machine.view().deleting()
                && Detachment.of(machine.view())
                        .filter(mark -> world.snapshot().sets().stream()
                                .noneMatch(set -> set.key().name().equals(mark.machineSet())))
                        .isPresent();
    }

    private void say(Notice notice) {
        said.add(notice.reason() + ": " + notice.text());
    }

    private void write(Action action, ClusterState snapshot) {
        SimulatedMachine machine = world.machines.stream()
                .filter(candidate ->
                        candidate.view().uid().equals(action.machine().uid()))
                .findFirst()
                .orElseThrow();
        writes.add(action);
        assertThat(machine.view().controlPlane() && !(action instanceof Action.Annotate))
                .as("history %d: %s", seed, action)
                .isFalse();
        if (action instanceof Action.Patch patch) {
            assertThat(machine.view().detached())
                    .as("history %d repeats %s", seed, action)
                    .isEqualTo(!(action instanceof Action.Detach)
                            && action.machine().detached());
            machine.mergePatch(patch.patch(machine.object, snapshot.cluster()));
        } else {
            requireSpare(machine);
            machine.delete(snapshot.now());
        }
        // One that comes up between its mark and its deletion was never counted on.
        if (machine.has(Names.DELETE_MACHINE) && machine.ready()) {
            markedSinceDisturbance.add(machine.name());
        }
        if (action instanceof Action.Detach) {
            assertThat(world.machines.stream()
                            .filter(any -> any.view().detached())
                            .count())
                    .as("history %d: detached Machines", seed)
                    .isLessThanOrEqualTo(snapshot.policy().outage().maxDetachedOf(world.replicas));
        }
        if (action instanceof Action.GiveBack back) {
            assertThat(Json.text(machine.object.at("/metadata/labels"), Names.TEMPLATE_HASH))
                    .isEqualTo(back.set().key().name());
            assertThat(machine.object.at("/metadata/labels").has(Detachment.TOPOLOGY_POOL))
                    .isTrue();
        }
    }

    private void requireSpare(SimulatedMachine victim) {
        if (victim.ready()) {
            assertThat(world.ready())
                    .as(() -> "history " + seed + ": ready workers before " + victim.name() + " is removed; " + said)
                    .isGreaterThan(world.replicas);
        }
    }
}
