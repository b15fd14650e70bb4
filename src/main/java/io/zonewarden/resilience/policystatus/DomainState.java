package io.zonewarden.resilience.policystatus;

import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ClusterContext;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.resilience.disruption.DrainingMachine;
import io.zonewarden.resilience.disruption.Preview;
import io.zonewarden.resilience.disruption.Replacements;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * One thing that keeps a Cluster's Machines out of a domain.
 *
 * @param message who asks for it, until when and why; it does not change as a drain goes on
 * @param workersLeft of a drain
 */
record DomainState(String domain, Kind kind, String message, int workersLeft) {
    enum Kind {
        CORDONED("Cordoned"),
        DRAINING("Draining"),
        /** The workers that are left cannot be moved. */
        DRAIN_BLOCKED("DrainBlocked"),
        DRAINED("Drained"),
        BACKED_OFF("BackedOff"),
        OUT("Out");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        String label() {
            return label;
        }

        boolean isDrain() {
            return this == DRAINING || this == DRAIN_BLOCKED || this == DRAINED;
        }

        boolean isCordon() {
            return this == CORDONED || isDrain();
        }
    }

    /** The Cluster's Machines are read only while it has a drain. */
    static List<DomainState> of(ClusterContext context, CachedClusters clusters) {
        List<DomainState> states = new ArrayList<>();
        context.policy().domains().forEach((domain, settings) -> {
            String message = context.policy().cordonsOf(domain).stream()
                    .map(Cordon::describe)
                    .collect(Collectors.joining(", and ", domain + " is ", ""));
            Optional<ClusterState> state =
                    settings.drain() ? clusters.read(context.cluster().key()) : Optional.empty();
            // A misspelt domain must look neither cordoned nor drained.
            if (state.filter(found -> found.has(domain)).isPresent()) {
                states.add(ofDrain(state.get(), domain, message));
            } else if (settings.cordoned() && context.cluster().domainNames().contains(domain)) {
                states.add(new DomainState(domain, Kind.CORDONED, message, 0));
            }
        });

        for (BackOff backOff : context.backOffs()) {
            states.add(new DomainState(backOff.domain(), Kind.BACKED_OFF, backOff.reason(), 0));
        }
        for (Outage outage : context.outages().values()) {
            if (outage.isOut()) {
                states.add(new DomainState(
                        outage.domain(),
                        Kind.OUT,
                        context.policy()
                                        .shiftOf(outage.domain())
                                        .map(shift -> shift.describe() + ", ")
                                        .orElse("") + "since " + outage.since() + "; see the Outage "
                                + outage.key().name(),
                        0));
            }
        }
        return states;
    }

    private static DomainState ofDrain(ClusterState state, String domain, String message) {
        List<DrainingMachine> workers = new Preview(state, Replacements.unchecked())
                .drain(domain).stream()
                        .filter(left -> !left.machine().controlPlane())
                        .toList();
        Kind kind = workers.stream().anyMatch(left -> left.state() != DrainingMachine.State.UNMOVABLE)
                ? Kind.DRAINING
                : workers.isEmpty() ? Kind.DRAINED : Kind.DRAIN_BLOCKED;
        return new DomainState(domain, kind, message, workers.size());
    }
}
