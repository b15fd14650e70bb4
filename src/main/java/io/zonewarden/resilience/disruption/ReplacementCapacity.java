package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.records.Detachment;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/** Where replacements could go. Each one that is granted takes up room under the domains' caps. */
final class ReplacementCapacity {
    private final Assessment assessment;
    private final MachineCounts counts;

    ReplacementCapacity(Assessment assessment) {
        this.assessment = assessment;
        this.counts = MachineCounts.of(assessment.state().machines());
    }

    /** Takes a place for the Machine's replacement, if a domain that works has one. */
    boolean reserveFor(Candidate candidate) {
        Machine machine = candidate.machine();
        String pool = machine.pool();
        PlacementConstraints constraints = assessment.constraints();
        Optional<String> found = constraints.openFor(pool).stream()
                .filter(domain -> (!domain.equals(machine.zone()) || candidate.cause() == Detachment.Cause.UNHEALTHY)
                        && !constraints.full(pool, domain, counts.workersIn(domain))
                        && !(candidate.cause().isMove()
                                ? assessment.failsMovesIn(pool, domain)
                                : assessment.failsIn(pool, domain)))
                .min(Comparator.comparing(domain -> counts.inPool(pool, domain)));
        found.ifPresent(
                domain -> counts.add(SpreadGroup.of(machine), domain, new CreationOrder(Instant.MAX, machine.name())));
        return found.isPresent();
    }
}
