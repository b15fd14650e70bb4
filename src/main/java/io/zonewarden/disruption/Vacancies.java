package io.zonewarden.disruption;

import io.zonewarden.capi.Machine;
import io.zonewarden.health.BackOff;
import io.zonewarden.health.HealthSettings;
import io.zonewarden.placement.rule.Age;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where replacements could go. Each one that is granted takes up room under the domains' caps. */
final class Vacancies {
    private final ClusterSnapshot snapshot;
    private final Terms terms;
    private final Census census;
    private final Duration provisionTimeout;

    Vacancies(ClusterSnapshot snapshot, HealthSettings settings) {
        this.snapshot = snapshot;
        this.terms = Terms.of(snapshot);
        this.census = Census.of(snapshot.machines());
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
                                .filter(at -> !at.plus(provisionTimeout).isAfter(snapshot.now()))
                                .isPresent());
    }

    /** It has no Node, in a domain that has backed off since it was created. The Machine on trial is given its time. */
    boolean isStranded(Machine machine) {
        return !machine.health().hasNode()
                && terms.backOffs(machine.pool(), machine.zone()).stream()
                        .anyMatch(backOff -> machine.created().isBefore(backOff.until()));
    }

    /** Takes a place for the Machine's replacement, if a domain that works has one. */
    boolean reserveFor(Machine machine) {
        String pool = machine.pool();
        Optional<String> found = open(pool)
                .filter(domain -> !domain.equals(machine.zone())
                        && !terms.full(pool, domain, census.workersIn(domain))
                        && !failsIn(pool, domain))
                .min(Comparator.comparing(domain -> census.inPool(pool, domain)));
        found.ifPresent(domain -> census.add(
                Group.of(machine), domain, new Age(Instant.MAX, machine.key().name())));
        return found.isPresent();
    }

    /** Its launches fail in two or more domains, and it has no other. */
    boolean failsEverywhere(String pool) {
        List<String> usable = open(pool)
                .filter(domain -> terms.backOffs(pool, domain).stream().noneMatch(BackOff::out))
                .toList();
        return usable.size() > 1 && usable.stream().allMatch(domain -> failsIn(pool, domain));
    }

    private Stream<String> open(String pool) {
        return terms.domainsFor(pool).stream().filter(domain -> !terms.cordoned(domain));
    }

    private boolean failsIn(String pool, String domain) {
        return !terms.backOffs(pool, domain).isEmpty()
                || snapshot.machines().stream()
                        .anyMatch(machine -> machine.zone().equals(domain)
                                && failedToLaunch(machine)
                                && machine.pool().equals(pool));
    }
}
