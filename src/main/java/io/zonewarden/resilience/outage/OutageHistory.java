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
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.cluster.state.Pool;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.workloads.PodFindings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings one Outage's status up to date. Each step is read off the Machines, so none is lost in a restart. */
final class OutageHistory {
    /** The beginning of the story is kept when it grows too long. */
    private static final int FIRST_STEPS = 10;

    private static final Duration ONE_STEP = Duration.ofSeconds(30);

    private final ClusterState state;
    private final String domain;
    private final Instant now;
    private final Map<String, Integer> pools;
    private final Map<String, Original> originals = new TreeMap<>();
    private final Map<String, String> replacements;
    private final List<Step> timeline;
    private final Optional<OutageStatus.Terms> terms;
    private Phase phase;
    private Instant phaseSince;
    private Optional<Instant> back;
    private Shortage shortage;
    private Optional<WorkloadImpact> workloads;
    private Optional<OutageStatus.Shift> shift;

    OutageHistory(ClusterState state, Outage outage) {
        OutageStatus status = outage.status();
        this.state = state;
        domain = outage.domain();
        now = state.now().truncatedTo(ChronoUnit.SECONDS);
        phase = status.phase();
        phaseSince = status.phaseSince();
        back = status.back();
        shortage = status.shortage();
        workloads = status.workloads();
        shift = status.shift();
        pools = new TreeMap<>(status.pools());
        status.originals().forEach(original -> originals.put(original.name(), original));
        replacements = new TreeMap<>(status.replacements());
        timeline = new ArrayList<>(status.timeline());
        boolean acts = state.policy().outage().holds() && state.context().mode().assigns();
        terms = acts ? Optional.of(state.context().termsIn(domain)) : status.terms();
    }

    OutageStatus status() {
        return new OutageStatus(
                phase,
                phaseSince,
                back,
                terms,
                shift,
                pools,
                List.copyOf(originals.values()),
                replacements,
                shortage,
                workloads,
                List.copyOf(timeline));
    }

    void enter(Phase next, String step, String message) {
        phase = next;
        phaseSince = now;
        if (next == Phase.OVER) {
            shortage = shortage.ended(now);
            workloads = workloads.map(last -> WorkloadHistory.over(last, now));
        }
        add(new Step(now, step, message));
    }

    void back(String step, String message) {
        back = Optional.of(now);
        enter(Phase.RECOVERING, step, message);
    }

    void outAgain(DomainHealth.Failure failure) {
        phase = Phase.OUT;
        phaseSince = failure.since();
        add(new Step(now, "OutAgain", failure.describe()));
    }

    void beginShift(String shiftTerms, String message) {
        shift = Optional.of(new OutageStatus.Shift(shiftTerms, now, false));
        if (phase == Phase.OUT) {
            add(new Step(now, "Shifted", message));
        } else {
            enter(Phase.OUT, "Shifted", message);
        }
    }

    /** @param domainWorks otherwise it stays out, as a real outage */
    void endShift(String message, boolean domainWorks) {
        shift = shift.map(last -> new OutageStatus.Shift(last.terms(), last.since(), true));
        if (domainWorks) {
            back("ShiftEnded", message);
        } else {
            add(new Step(now, "ShiftEnded", message));
        }
    }

    /** The policy no longer asks for it, so the next one may begin. */
    void forgetShift() {
        shift = Optional.empty();
    }

    void followMachines() {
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
        followOriginals();
        if (phase == Phase.OUT) {
            pools.keySet().forEach(this::findReplacements);
        }
        followShortage(first ? phaseSince : now);
    }

    void followWorkloads(PodFindings.Look look) {
        boolean shifted = shift.isPresent();
        if (look.notLookedAfter().isEmpty() && !look.affected().containsKey(domain)) {
            return;
        }
        for (Step step : look.steps().getOrDefault(domain, List.of())) {
            if (timeline.stream()
                    .noneMatch(told -> told.step().equals(step.step())
                            && told.time().plus(ONE_STEP).isAfter(step.time()))) {
                add(step);
            }
        }
        Optional<Instant> shortSince = workloads.flatMap(last -> last.shortage().since());
        WorkloadImpact next =
                WorkloadHistory.next(workloads, look, domain, phase == Phase.OUT && !shifted ? phaseSince : now, now);
        if (shifted
                && phase == Phase.OUT
                && next.podsLeft() == 0
                && next.shortage().missing() == 0
                && workloads
                        .filter(last -> last.podsLeft() > 0 || shortSince.isPresent())
                        .isPresent()) {
            add(new Step(now, "WorkloadsWhole", "No workload is short, and none has a pod left to move."));
        } else if (!shifted && shortSince.isPresent() && next.shortage().missing() == 0) {
            add(new Step(
                    now,
                    "WorkloadsWhole",
                    "No workload is short, after " + Text.duration(Duration.between(shortSince.get(), now)) + "."));
        }
        workloads = Optional.of(next);
    }

    void forgetWorkloads() {
        workloads = Optional.empty();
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

    private void followOriginals() {
        Map<String, Machine> machines = new HashMap<>();
        state.machines().forEach(machine -> machines.put(machine.name(), machine));
        Set<State> entered = EnumSet.noneOf(State.class);
        originals.replaceAll((name, before) -> {
            Optional<Machine> machine = Optional.ofNullable(machines.get(name));
            State next = stateOf(machine, before.state());
            if (next != before.state()) {
                entered.add(next);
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
        for (State reached : entered) {
            List<String> names = originals.values().stream()
                    .filter(original -> original.state() == reached)
                    .map(Original::name)
                    .toList();
            add(new Step(now, "Machines" + OutageFormat.text(reached), Text.list(names)));
        }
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
            add(new Step(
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

    /** A step that is seen in several passes, as Machines are written one by one, is told once. */
    private void add(Step step) {
        int last = timeline.size() - 1;
        if (last >= 0
                && timeline.get(last).step().equals(step.step())
                && timeline.get(last).time().plus(ONE_STEP).isAfter(now)) {
            timeline.set(last, new Step(timeline.get(last).time(), step.step(), step.message()));
            return;
        }
        timeline.add(step);
        timeline.sort(Comparator.comparing(Step::time));
        if (timeline.size() > OutageStatus.MAX_STEPS) {
            timeline.remove(FIRST_STEPS);
        }
    }
}
