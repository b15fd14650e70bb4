package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.OutageStatus.Phase;
import io.zonewarden.cluster.records.OutageStatus.Step;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.workloads.PodFindings;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Brings one Outage's phase and timeline up to date. */
final class OutageHistory {
    /** The beginning of the story is kept when it grows too long. */
    private static final int FIRST_STEPS = 10;

    private static final Duration ONE_STEP = Duration.ofSeconds(30);

    private final String domain;
    private final Instant now;
    private final WorkerHistory workers;
    private final List<Step> timeline;
    private final Optional<OutageStatus.Terms> terms;
    private Phase phase;
    private Instant phaseSince;
    private Optional<Instant> back;
    private Optional<WorkloadImpact> workloads;
    private Optional<OutageStatus.Shift> shift;

    OutageHistory(ClusterState state, Outage outage) {
        OutageStatus status = outage.status();
        domain = outage.domain();
        now = state.now().truncatedTo(ChronoUnit.SECONDS);
        phase = status.phase();
        phaseSince = status.phaseSince();
        back = status.back();
        workloads = status.workloads();
        shift = status.shift();
        timeline = new ArrayList<>(status.timeline());
        workers = new WorkerHistory(state, outage, now, this::add);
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
                workers.pools(),
                workers.originals(),
                workers.replacements(),
                workers.shortage(),
                workloads,
                List.copyOf(timeline));
    }

    void enter(Phase next, String step, String message) {
        phase = next;
        phaseSince = now;
        if (next == Phase.OVER) {
            workers.end();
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
        workers.follow(phase, phaseSince);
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

    /** A step that is seen in several passes, as Machines are written one by one, is told once. */
    private void add(Step step) {
        int last = timeline.size() - 1;
        if (last >= 0
                && timeline.get(last).step().equals(step.step())
                && timeline.get(last).time().plus(ONE_STEP).isAfter(step.time())) {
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
