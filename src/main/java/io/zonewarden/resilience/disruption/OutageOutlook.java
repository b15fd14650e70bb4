package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.LostSpread;
import io.zonewarden.cluster.state.ClusterState;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Since when a domain is out, and what happens next.
 *
 * @param next a clause, with no full stop
 */
public record OutageOutlook(String domain, Instant since, String next) {
    static List<OutageOutlook> of(Assessment assessment) {
        return assessment.health().out(assessment.state().context().outageGrace()).entrySet().stream()
                .map(out -> new OutageOutlook(out.getKey(), out.getValue(), next(assessment, out.getKey())))
                .toList();
    }

    public String line() {
        return domain + " is out since " + since + ". Next, " + next + ".";
    }

    static String next(Assessment assessment, String domain) {
        ClusterState state = assessment.state();
        PlacementPolicy.OutageSpec policy = state.policy().outage();
        Instant since = assessment.out().getOrDefault(domain, state.now());
        if (!state.cluster().active() || assessment.health().blind()) {
            return "nothing happens while the Cluster is paused, or its Nodes cannot be seen";
        }
        if (assessment.shifted().contains(domain)) {
            return "it is used again when its shift ends; it is "
                    + state.policy().shiftOf(domain).orElseThrow().describe();
        }
        if (assessment.health().backSince(domain, since, Duration.ZERO)) {
            return "it is used again, if its Nodes stay Ready";
        }
        Optional<Instant> kept = MarkedMachine.in(state).stream()
                .filter(marked -> marked.machine().zone().equals(domain)
                        && !marked.machine().deleting())
                .map(MarkedMachine::since)
                .min(Comparator.naturalOrder());
        if (kept.isPresent()) {
            return "its Machines are kept until "
                    + kept.get().plus(state.context().termsIn(domain).keepFor()) + ", in case it returns";
        }
        if (state.machines().stream()
                .anyMatch(machine -> machine.zone().equals(domain)
                        && !machine.controlPlane()
                        && !machine.detached()
                        && machine.node().down())) {
            return policy.holds() && state.context().mode().assigns()
                    ? "its workers are " + (policy.replaces() ? "replaced" : "held") + " from "
                            + since.plus(policy.after())
                    : "nothing is replaced, unless you set "
                            + (policy.holds() ? "the mode Assign" : "outage.action: Replace");
        }
        boolean tried = policy.replaces()
                && state.context().recorded(LostSpread.RECORDS).stream()
                        .anyMatch(lost -> lost.domain().equals(domain));
        return (tried ? "a spare worker tries it" : "it waits for a Node to come up")
                + "; or run: zonewarden outages end " + state.cluster().key().name() + " " + domain;
    }
}
