package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.OutageStatus.Original;
import io.zonewarden.cluster.records.OutageStatus.Original.State;
import io.zonewarden.cluster.records.OutageStatus.Phase;
import io.zonewarden.cluster.records.OutageStatus.Shortage;
import io.zonewarden.cluster.records.OutageStatus.Step;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.platform.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings an Outage's account of its workers up to date. Each step is read off the Machines, so none is lost in a restart. */
final class WorkerHistory {
    private final ClusterState state;
    private final String domain;
    private final Instant now;
    private final Consumer<Step> timeline;
    private final Map<String, Integer> pools;
    private final Map<String, Original> originals = new TreeMap<>();
    private final Map<String, String> replacements;
    private Shortage shortage;

    WorkerHistory(ClusterState state, Outage outage, Instant now, Consumer<Step> timeline) {
        OutageStatus status = outage.status();
        this.state = state;
        this.now = now;
        this.timeline = timeline;
        domain = outage.domain();
        pools = new TreeMap<>(status.pools());
        status.originals().forEach(original -> originals.put(original.name(), original));
        replacements = new TreeMap<>(status.replacements());
        shortage = status.shortage();
    }

    /** What it would say if no Machine had been detached or replaced. */
    static OutageStatus withoutDetachments(OutageStatus status) {
        return new OutageStatus(
                status.phase(),
                status.phaseSince(),
                status.back(),
                status.terms(),
                status.shift(),
                status.pools(),
                status.originals().stream()
                        .map(original -> new Original(original.name(), original.pool(), State.DOWN, Optional.empty()))
                        .toList(),
                Map.of(),
                status.shortage(),
                status.workloads(),
                status.timeline().stream()
                        .filter(step -> !step.step().equals(stepOf(State.DETACHED)))
                        .toList());
    }

    Map<String, Integer> pools() {
        return pools;
    }

    List<Original> originals() {
        return List.copyOf(originals.values());
    }

    Map<String, String> replacements() {
        return replacements;
    }

    Shortage shortage() {
        return shortage;
    }

    void end() {
        shortage = shortage.ended(now);
    }

    void follow(Phase phase, Instant phaseSince) {
        boolean first = originals.isEmpty();
        if (phase == Phase.OUT) {
            Stream.concat(state.machines().stream(), state.objects().lost().stream())
                    .filter(machine -> machine.zone().equals(domain)
                            && !machine.controlPlane()
                            && (machine.isDead(now)
                                    || Detachment.of(machine)
                                            .filter(mark -> mark.cause() == Detachment.Cause.SHIFT)
                                            .isPresent()))
                    .forEach(this::addOriginal);
        }
        followOriginals(phaseSince);
        if (phase == Phase.OUT) {
            pools.keySet().forEach(this::findReplacements);
        }
        followShortage(first ? phaseSince : now);
    }

    private void addOriginal(Machine machine) {
        String group = groupOf(state.pool(machine.pool()));
        if (originals.size() < OutageStatus.MAX_NAMES) {
            originals.putIfAbsent(machine.name(), new Original(machine.name(), group, State.DOWN, Optional.empty()));
        }
        if (pools.size() < OutageStatus.MAX_NAMES) {
            pools.putIfAbsent(group, desired(group));
        }
    }

    private void followOriginals(Instant phaseSince) {
        Map<String, Machine> machines = new HashMap<>();
        state.machines().forEach(machine -> machines.put(machine.name(), machine));
        Map<State, Instant> entered = new EnumMap<>(State.class);
        originals.replaceAll((name, before) -> {
            Optional<Machine> machine = Optional.ofNullable(machines.get(name));
            State next = stateOf(machine, before.state());
            if (next != before.state()) {
                // This step may be written late, so it has the time of its mark.
                Instant time = machine.filter(any -> next == State.DETACHED)
                        .flatMap(Detachment::of)
                        .map(Detachment::since)
                        .filter(since -> !since.isBefore(phaseSince) && since.isBefore(now))
                        .orElse(now);
                entered.merge(next, time, BinaryOperator.minBy(Comparator.naturalOrder()));
            }
            Optional<Instant> left = machine.isEmpty()
                    ? Optional.of(phaseSince)
                    : Detachment.of(machine.get())
                            .map(Detachment::since)
                            .or(() -> machine.get().health().deletionBegan());
            return new Original(
                    name,
                    before.pool(),
                    next,
                    next == State.RETURNED ? Optional.empty() : before.left().or(() -> left));
        });
        entered.remove(State.DOWN);
        entered.forEach((reached, time) -> {
            List<String> names = originals.values().stream()
                    .filter(original -> original.state() == reached)
                    .map(Original::name)
                    .toList();
            timeline.accept(new Step(time, stepOf(reached), Text.list(names)));
        });
    }

    private static String stepOf(State reached) {
        return "Machines" + OutageFormat.text(reached);
    }

    private State stateOf(Optional<Machine> found, State before) {
        Machine machine = found.filter(any -> !any.deleting()).orElse(null);
        if (machine == null) {
            // A scale-down may take one that has returned, which is no part of this story.
            return before == State.RETURNED ? before : State.DELETED;
        }
        if (machine.detached()) {
            return State.DETACHED;
        }
        if (Holds.since(machine).isPresent()) {
            return State.HELD;
        }
        return machine.node().up() ? State.RETURNED : State.DOWN;
    }

    /** The first Machines that the pool created once its originals had left, one for each. */
    private void findReplacements(String pool) {
        List<Instant> left = originals.values().stream()
                .filter(original -> original.pool().equals(pool))
                .flatMap(original -> original.left().stream())
                .sorted()
                .toList();
        List<Machine> members = state.pool(pool).machines().stream()
                .filter(machine -> !machine.deleting() && !originals.containsKey(machine.name()))
                .sorted(Comparator.comparing(Machine::created))
                .toList();
        Set<String> names = members.stream().map(Machine::name).collect(Collectors.toSet());
        replacements.entrySet().removeIf(listed -> listed.getValue().equals(pool) && !names.contains(listed.getKey()));
        members.stream()
                .filter(machine -> !left.isEmpty()
                        && !machine.created().isBefore(left.get(0))
                        && !replacements.containsKey(machine.name()))
                .limit(Math.max(0, left.size() - Collections.frequency(replacements.values(), pool)))
                .toList()
                .forEach(machine -> replacements.put(machine.name(), pool));
    }

    private void followShortage(Instant began) {
        int missing = 0;
        for (Map.Entry<String, Integer> pool : pools.entrySet()) {
            long ready = members(pool.getKey())
                    .flatMap(member -> member.machinesAndDetached().stream())
                    .filter(Machine::isReady)
                    .count();
            // Neither a scale-up nor a scale-down is the outage's doing.
            missing += (int) Math.max(0, Math.min(pool.getValue(), desired(pool.getKey())) - ready);
        }
        if (missing > 0) {
            shortage = shortage.of(missing, began);
        } else if (shortage.since().isPresent()) {
            boolean replaced = state.machines().stream()
                            .filter(machine -> originals.containsKey(machine.name()) && machine.isReady())
                            .count()
                    < originals.size();
            timeline.accept(new Step(
                    now,
                    replaced ? "WorkersReplaced" : "WorkersBack",
                    "No worker is missing, after "
                            + Text.duration(Duration.between(shortage.since().get(), now)) + "."));
            shortage = shortage.ended(now);
        }
    }

    private int desired(String group) {
        return members(group).mapToInt(Pool::desired).sum();
    }

    private Stream<Pool> members(String group) {
        return state.pools().stream().filter(pool -> groupOf(pool).equals(group));
    }

    /** A ZonalPool's children make up for each other. */
    private static String groupOf(Pool pool) {
        return pool.zonalPool().map(name -> "ZonalPool/" + name).orElse(pool.name());
    }
}
