package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.cluster.records.Holds;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageStatus;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.workloads.PodFindings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one Cluster's Outages should say now. Evidence opens one, and only evidence or a person closes it. */
public final class OutageDecision {
    static final Duration RETENTION = Duration.ofDays(30);

    /** A domain that flaps must not fill the namespace. */
    private static final int MAX_KEPT = 50;

    public enum Kind {
        /** It has opened or changed its phase. */
        PHASE,
        /** It has begun or ceased to tell of pods, which decisions wait for. */
        PODS,
        DETAILS,
        /** It only tells which Machines are detached and replaced, as they show themselves. */
        DETACHMENTS
    }

    public record Change(Outage outage, Kind kind) {
        public boolean newPhase() {
            return kind == Kind.PHASE;
        }

        public boolean urgent() {
            return newPhase() || kind == Kind.PODS;
        }
    }

    private final ClusterState state;
    private final DomainHealth health;
    private final Shifts shifts;
    private final List<String> refusals = new ArrayList<>();
    private final Optional<PodFindings.Look> look;
    private final List<Change> changes = new ArrayList<>();
    private final Map<String, Outage> latest;
    private final Map<String, Cordon> beginning = new HashMap<>();

    /** @param look at its pods, if there has been one */
    public OutageDecision(ClusterState state, DomainHealth health, Optional<PodFindings.Look> look) {
        this.look = look;
        this.state = state;
        this.health = health;
        shifts = new Shifts(state, health);
        latest = new TreeMap<>(state.context().outages());
        Set<Key> current = latest.values().stream().map(Outage::key).collect(Collectors.toSet());
        stored().filter(outage -> outage.isOpen() && !current.contains(outage.key()))
                .forEach(this::supersede);
        for (DomainHealth.Failure failure : health.failures(state.context().outageGrace())) {
            Optional<Outage> last = Optional.ofNullable(latest.get(failure.domain()));
            if (!failure.isLoneNode() && last.filter(Outage::isOpen).isEmpty()) {
                String previous = last.map(outage -> outage.key().name()).orElse("");
                latest.put(
                        failure.domain(),
                        Outage.open(
                                state.cluster(),
                                failure.domain(),
                                Outage.Cause.DETECTED,
                                failure.since(),
                                previous,
                                failure.describe()));
            }
        }
        state.policy().cordons().stream()
                .filter(Cordon::shift)
                .map(Cordon::domain)
                .distinct()
                .forEach(this::openShift);
        latest.replaceAll(
                (domain, outage) -> outage.isOpen() || outage.status().shift().isPresent() ? follow(outage) : outage);
    }

    public List<Change> changes() {
        return List.copyOf(changes);
    }

    /** By evidence, as a shift alone is no cause for alarm. */
    public List<String> domainsOut() {
        return latest.values().stream()
                .filter(outage -> outage.isOut()
                        && (!outage.isShifted()
                                || outage.cause() == Outage.Cause.DETECTED
                                || hasFailed(outage.domain())))
                .map(Outage::domain)
                .toList();
    }

    public List<String> domainsShifted() {
        return latest.values().stream()
                .filter(Outage::isShifted)
                .map(Outage::domain)
                .toList();
    }

    /** A sentence for each shift that a policy asks for, and that does not begin. */
    public List<String> refusals() {
        return List.copyOf(refusals);
    }

    /** The Cluster once these changes are stored. */
    public ClusterState applied() {
        return state.with(
                state.context().with(changes.stream().map(Change::outage).toList()));
    }

    public Map<String, WorkloadImpact> impacts() {
        return Outage.impactsOf(latest.values());
    }

    /** Those that are over, and too old or too many to keep. */
    public List<Outage> expired() {
        List<Outage> newestFirst = stored().filter(outage -> !outage.isOpen())
                .sorted(Comparator.comparing(Outage::since).reversed())
                .toList();
        return newestFirst.stream()
                .filter(outage -> newestFirst.indexOf(outage) >= MAX_KEPT
                        || outage.status().phaseSince().plus(RETENTION).isBefore(state.now()))
                .toList();
    }

    /** Whether time alone may change the decision. */
    public boolean waits() {
        return health.failures(Duration.ZERO).stream()
                        .anyMatch(failure ->
                                !failure.isLoneNode() && !domainsOut().contains(failure.domain()))
                || domainsOut().stream()
                        .anyMatch(
                                domain -> !domainsShifted().contains(domain) && health.wellFor(domain, Duration.ZERO));
    }

    private Stream<Outage> stored() {
        return state.context().records().outages().stream().filter(outage -> outage.isAbout(state.cluster()));
    }

    private void supersede(Outage outage) {
        OutageHistory history = new OutageHistory(state, outage);
        history.enter(OutageStatus.Phase.OVER, "Over", "A later Outage of this domain takes its place.");
        changes.add(new Change(outage.with(state.cluster(), history.status()), Kind.DETAILS));
    }

    private void openShift(String domain) {
        Cordon shift = state.policy().shiftOf(domain).orElseThrow();
        Optional<Outage> last = Optional.ofNullable(latest.get(domain));
        if (!state.has(domain)
                || last.flatMap(outage -> outage.status().shift())
                        .filter(known -> known.terms().equals(Shifts.termsOf(shift)) || !known.ended())
                        .isPresent()) {
            return;
        }
        Optional<String> why =
                shifts.askedOf(domain).isEmpty() ? Optional.of("the mode is Audit or Off") : shifts.whyNot(domain);
        if (why.isPresent()) {
            refusals.add(domain + " is to be " + shift.describe() + ", and is not, as " + why.get() + ".");
            return;
        }
        String message = "It is " + shift.describe() + ".";
        Outage outage = last.filter(Outage::isOpen)
                .orElseGet(() -> Outage.open(
                        state.cluster(),
                        domain,
                        state.policy().drills(domain) ? Outage.Cause.DRILL : Outage.Cause.SHIFT,
                        state.now(),
                        last.map(over -> over.key().name()).orElse(""),
                        message));
        beginning.put(domain, shift);
        latest.put(domain, outage);
    }

    private Outage follow(Outage outage) {
        OutageHistory history = new OutageHistory(state, outage);
        boolean shifted = followShift(outage, history);
        if (outage.isOpen()) {
            followOpen(outage, history, shifted);
        }
        Outage next = outage.with(
                state.cluster(),
                outage.isOpen()
                        ? history.status()
                        : outage.status().withShift(history.status().shift()));
        if (outage.resourceVersion().isEmpty() || !next.equals(outage)) {
            changes.add(new Change(next, kindOfChange(outage, next)));
        }
        return next;
    }

    private static Kind kindOfChange(Outage before, Outage after) {
        OutageStatus was = before.status();
        OutageStatus is = after.status();
        if (before.resourceVersion().isEmpty()
                || is.phase() != was.phase()
                || after.isShifted() != before.isShifted()) {
            return Kind.PHASE;
        }
        if (is.workloads().isPresent() != was.workloads().isPresent()) {
            return Kind.PODS;
        }
        return !is.equals(was) && WorkerHistory.withoutDetachments(is).equals(WorkerHistory.withoutDetachments(was))
                ? Kind.DETACHMENTS
                : Kind.DETAILS;
    }

    /** Returns whether one is in force, or has ended just now. Evidence that the domain works then says nothing. */
    private boolean followShift(Outage outage, OutageHistory history) {
        String domain = outage.domain();
        Cordon begins = beginning.get(domain);
        if (begins != null) {
            history.beginShift(Shifts.termsOf(begins), "It is " + begins.describe() + ".");
            return true;
        }
        boolean asked = shifts.askedOf(domain).isPresent();
        if (outage.isShifted()) {
            boolean works = outage.endAsked()
                    || (outage.cause() == Outage.Cause.DETECTED
                            ? health.wellFor(domain, Duration.ZERO)
                            : !hasFailed(domain));
            if (!asked) {
                history.endShift("Its policy no longer asks for it.", works);
            } else if (outage.endAsked()) {
                history.endShift("A person has ended it.", works);
            } else {
                shifts.whyEnd(domain, outage.status().shift().orElseThrow().since())
                        .ifPresent(why -> history.endShift("It is ended, as " + why + ".", works));
            }
        }
        if (!asked) {
            history.forgetShift();
        }
        return outage.isShifted();
    }

    private void followOpen(Outage outage, OutageHistory history, boolean shifted) {
        if (!outage.isOut() && !shifted) {
            failureOf(outage.domain()).ifPresent(history::outAgain);
        }
        if (!health.blind()) {
            history.followMachines();
        }
        if (state.policy().outage().leavesPods() || state.context().mode() == Mode.OFF) {
            history.forgetWorkloads();
        } else {
            look.ifPresent(history::followWorkloads);
        }
        if (outage.isOut() && !shifted && outage.endAsked()) {
            history.back("Ended", "A person has said that the domain is back.");
        } else if (outage.isOut()
                && !shifted
                && health.backSince(outage.domain(), outage.status().phaseSince(), backAfter(outage))) {
            history.back(
                    "DomainBack",
                    "At least half of its Nodes have been Ready for " + Text.duration(backAfter(outage)) + ".");
        }
        if (history.status().phase() == OutageStatus.Phase.RECOVERING
                && state.machines().stream().noneMatch(machine -> isKept(machine, outage))) {
            history.enter(OutageStatus.Phase.OVER, "Over", "No Machine is held or detached.");
        }
    }

    private Optional<DomainHealth.Failure> failureOf(String domain) {
        return health.failure(domain, state.context().outageGrace()).filter(found -> !found.isLoneNode());
    }

    private boolean hasFailed(String domain) {
        return failureOf(domain).isPresent();
    }

    private Duration backAfter(Outage outage) {
        OutageStatus.Terms terms = state.context().termsIn(outage.domain());
        return terms.action() == PlacementPolicy.OutageSpec.Action.REPORT
                ? state.settings().notReadyGrace()
                : terms.after();
    }

    private static boolean isKept(Machine machine, Outage outage) {
        return machine.zone().equals(outage.domain())
                && !machine.deleting()
                && (Holds.since(machine).isPresent()
                        || Detachment.of(machine)
                                .filter(mark -> mark.cause().keepsOriginal())
                                .isPresent());
    }
}
