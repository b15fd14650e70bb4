package io.zonewarden.resilience.outage;

import io.zonewarden.cluster.policy.Cordon;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.DomainHealth;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Whether a policy's shift may begin, and may go on. */
public record Shifts(ClusterState state, DomainHealth health) {
    /** What the policy asks of the domain, unless the mode only reports. */
    Optional<Cordon> askedOf(String domain) {
        return state.policy()
                .shiftOf(domain)
                .filter(shift -> state.context().mode().assigns() && state.has(domain));
    }

    /** A longer or shorter {@code until} leaves it the same shift. */
    static String termsOf(Cordon shift) {
        return Text.digest(shift.source() + "/" + shift.reason(), 12);
    }

    /** Why it is refused. Of several shifts, the first by name go first. */
    public Optional<String> whyNot(String domain) {
        Set<String> unfit = new HashSet<>(health.unfit().keySet());
        Map<String, Outage> outages = state.context().outages();
        boolean running = Optional.ofNullable(outages.get(domain))
                .filter(Outage::isShifted)
                .isPresent();
        state.policy().cordons().stream()
                .filter(shift -> shift.shift() && !running && shift.domain().compareTo(domain) < 0)
                .forEach(shift -> unfit.add(shift.domain()));
        boolean anyWell = state.cluster().domainNames().stream()
                .anyMatch(other -> !other.equals(domain)
                        && !unfit.contains(other)
                        && !state.policy().domain(other).cordoned());
        return anyWell ? Optional.empty() : Optional.of("no other domain is open and well");
    }

    /** Why one that began at this time ends before its policy says so. */
    Optional<String> whyEnd(String domain, Instant began) {
        return health.failures(state.context().outageGrace()).stream()
                .filter(failure -> !failure.isLoneNode()
                        && !failure.domain().equals(domain)
                        && !failure.since().isBefore(began))
                .findFirst()
                .map(failure -> failure.domain() + " has failed")
                .or(() -> health.failures(state.context().outageGrace()).isEmpty() && !isAnyCordoned()
                        ? Optional.empty()
                        : whyNot(domain));
    }

    /** A Node that is down for a moment must not end a shift, so only a failure or a cordon is asked about. */
    private boolean isAnyCordoned() {
        return state.policy().domains().values().stream().anyMatch(PlacementPolicy.Domain::cordoned);
    }
}
