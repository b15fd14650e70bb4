package io.zonewarden.resilience.pods;

import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.NodeRecord;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the management cluster alone says about whether, and where, a Cluster's pods are looked after. */
final class PodScope {
    private final Map<String, Outage> outages = new TreeMap<>();
    private final Set<String> drained = new TreeSet<>();
    private final Set<String> shifted = new TreeSet<>();
    private final ClusterState state;

    PodScope(ClusterState state) {
        this.state = state;
        PlacementPolicy.OutageSpec policy = state.policy().outage();
        if (state.context().mode() == Mode.OFF || policy.leavesPods()) {
            return;
        }
        shifted.addAll(state.context().shifted());
        for (Outage outage : state.context().outages().values()) {
            // What a policy has begun is seen through without it.
            if (outage.isOpen()
                    && (policy.holds()
                            || shifted.contains(outage.domain())
                            || outage.status().workloads().isPresent()
                            || !record().changed().isEmpty())) {
                outages.put(outage.domain(), outage);
            }
        }
        state.policy().domains().forEach((name, domain) -> {
            if (policy.holds() && domain.drain() && state.has(name)) {
                drained.add(name);
            }
        });
    }

    /** Otherwise we neither read the Cluster's Secret nor connect. */
    boolean needsAVisit() {
        return state.cluster().active()
                && (!outages.isEmpty() || !drained.isEmpty() || !record().equals(NodeRecord.NONE));
    }

    NodeRecord record() {
        return state.context().recorded(NodeRecord.RECORDS);
    }

    Collection<Outage> outages() {
        return outages.values();
    }

    Optional<Outage> outageIn(String domain) {
        return Optional.ofNullable(outages.get(domain));
    }

    boolean isOut(String domain) {
        return outageIn(domain).filter(Outage::isOut).isPresent();
    }

    boolean isShifted(String domain) {
        return shifted.contains(domain);
    }

    /** Whether anything new may be done there, as opposed to seeing through what was begun. */
    boolean actsIn(String domain) {
        return state.policy().outage().movesPods() || isShifted(domain);
    }

    boolean isDrained(String domain) {
        return drained.contains(domain);
    }

    /** The names that a Node's label may stand for. A provider may stop publishing a domain that is lost. */
    List<String> domains() {
        return Stream.of(state.cluster().domainNames(), outages.keySet(), drained)
                .flatMap(Collection::stream)
                .distinct()
                .toList();
    }

    /** When the pods of a Node there that died at this time are to move. */
    Instant dueAt(Outage outage, Instant died) {
        if (isShifted(outage.domain())) {
            return outage.status().phaseSince();
        }
        Instant since = outage.isOut() ? Collections.min(List.of(outage.status().phaseSince(), died)) : died;
        return since.plus(state.policy().outage().after());
    }

    /** Workers are still to leave a drained domain, so pods may come to wait at any moment. */
    boolean isDraining() {
        return state.machines().stream()
                .anyMatch(machine -> drained.contains(machine.zone()) && !machine.controlPlane());
    }
}
