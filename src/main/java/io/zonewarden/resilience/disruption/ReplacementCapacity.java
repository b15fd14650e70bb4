package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.BackOff;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where replacements could go. Each one that is granted takes up room under the domains' caps. */
final class ReplacementCapacity {
    private final ClusterState state;
    private final PlacementConstraints constraints;
    private final MachineCounts counts;
    private final Duration provisionTimeout;

    ReplacementCapacity(ClusterState state, Settings settings) {
        this.state = state;
        this.constraints = PlacementConstraints.of(state);
        this.counts = MachineCounts.of(state.machines());
        this.provisionTimeout = settings.provisionTimeout();
    }

    /** When it could first have been launched. Empty while it waits for bootstrap data. */
    static Optional<Instant> launched(Machine machine) {
        return Optional.of(machine.launchable()).filter(at -> machine.hasBootstrapData() || machine.hasProviderId());
    }

    static boolean reportsFailure(Machine machine) {
        return !machine.health().launchFailure().isEmpty()
                || machine.health().failed()
                || machine.health().checkFailed();
    }

    boolean failedToLaunch(Machine machine) {
        return !machine.health().hasNode()
                && !machine.deleting()
                && !machine.detached()
                && (reportsFailure(machine)
                        || launched(machine)
                                .filter(at -> !at.plus(provisionTimeout).isAfter(state.now()))
                                .isPresent());
    }

    /** It has no Node, in a domain that has backed off since it was created. The Machine on trial is given its time. */
    boolean isStranded(Machine machine) {
        return !machine.health().hasNode()
                && constraints.backOffs(machine.pool(), machine.zone()).stream()
                        .anyMatch(backOff -> machine.created().isBefore(backOff.until()));
    }

    /** Takes a place for the Machine's replacement, if a domain that works has one. */
    boolean reserveFor(Machine machine) {
        String pool = machine.pool();
        Optional<String> found = open(pool)
                .filter(domain -> !domain.equals(machine.zone())
                        && !constraints.full(pool, domain, counts.workersIn(domain))
                        && !failsIn(pool, domain))
                .min(Comparator.comparing(domain -> counts.inPool(pool, domain)));
        found.ifPresent(domain -> counts.add(
                SpreadGroup.of(machine),
                domain,
                new CreationOrder(Instant.MAX, machine.key().name())));
        return found.isPresent();
    }

    /** Its launches fail in two or more domains, and it has no other. */
    boolean failsEverywhere(String pool) {
        List<String> usable = open(pool)
                .filter(domain -> constraints.backOffs(pool, domain).stream().noneMatch(BackOff::out))
                .toList();
        return usable.size() > 1 && usable.stream().allMatch(domain -> failsIn(pool, domain));
    }

    private Stream<String> open(String pool) {
        return constraints.domainsFor(pool).stream().filter(domain -> !constraints.cordoned(domain));
    }

    private boolean failsIn(String pool, String domain) {
        return !constraints.backOffs(pool, domain).isEmpty()
                || state.machines().stream()
                        .anyMatch(machine -> machine.zone().equals(domain)
                                && failedToLaunch(machine)
                                && machine.pool().equals(pool));
    }
}
