package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.capi.Machine;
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

    /** @param newPhase it has opened or changed its phase, which matters more than its details */
    public record Change(Outage outage, boolean newPhase) {}

    private final ClusterState state;
    private final DomainHealth health;
    private final Optional<PodFindings.Look> look;
    private final List<Change> changes = new ArrayList<>();
    private final Map<String, Outage> latest;

    /** @param look at its pods, if there has been one */
    public OutageDecision(ClusterState state, DomainHealth health, Optional<PodFindings.Look> look) {
        this.look = look;
        this.state = state;
        this.health = health;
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
                        Outage.open(state.cluster(), failure.domain(), failure.since(), previous, failure.describe()));
            }
        }
        latest.replaceAll((domain, outage) -> outage.isOpen() ? follow(outage) : outage);
    }

    public List<Change> changes() {
        return List.copyOf(changes);
    }

    public List<String> domainsOut() {
        return latest.values().stream()
                .filter(Outage::isOut)
                .map(Outage::domain)
                .toList();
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
                || domainsOut().stream().anyMatch(domain -> health.wellFor(domain, Duration.ZERO));
    }

    private Stream<Outage> stored() {
        return state.context().records().outages().stream().filter(outage -> outage.isAbout(state.cluster()));
    }

    private void supersede(Outage outage) {
        OutageHistory history = new OutageHistory(state, outage);
        history.enter(OutageStatus.Phase.OVER, "Over", "A later Outage of this domain takes its place.");
        changes.add(new Change(outage.with(state.cluster(), history.status()), false));
    }

    private Outage follow(Outage outage) {
        OutageHistory history = new OutageHistory(state, outage);
        Optional<DomainHealth.Failure> failure =
                health.failure(outage.domain(), state.context().outageGrace()).filter(found -> !found.isLoneNode());
        if (!outage.isOut() && failure.isPresent()) {
            history.outAgain(failure.get());
        }
        if (!health.blind()) {
            history.followMachines();
        }
        if (state.policy().outage().leavesPods() || state.context().mode() == Mode.OFF) {
            history.forgetWorkloads();
        } else {
            look.ifPresent(history::followWorkloads);
        }
        if (outage.isOut() && outage.endAsked()) {
            history.back("Ended", "A person has said that the domain is back.");
        } else if (outage.isOut()
                && health.backSince(outage.domain(), outage.status().phaseSince(), backAfter(outage))) {
            history.back(
                    "DomainBack",
                    "At least half of its Nodes have been Ready for " + Text.duration(backAfter(outage)) + ".");
        }
        if (history.status().phase() == OutageStatus.Phase.RECOVERING
                && state.machines().stream().noneMatch(machine -> isKept(machine, outage))) {
            history.enter(OutageStatus.Phase.OVER, "Over", "No Machine is held or detached.");
        }
        Outage next = outage.with(state.cluster(), history.status());
        boolean unstored = outage.resourceVersion().isEmpty();
        if (unstored || !next.equals(outage)) {
            changes.add(new Change(
                    next, unstored || next.status().phase() != outage.status().phase()));
        }
        return next;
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
