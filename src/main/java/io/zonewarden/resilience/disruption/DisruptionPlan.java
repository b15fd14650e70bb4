package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.state.ClusterState;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * What the {@link Planner} made of one state.
 *
 * @param proposals most urgent first
 * @param drains one for each Machine that a drain has still to move
 */
record DisruptionPlan(
        Assessment assessment, List<Proposal> proposals, List<Decision> drains, RebalanceStatus rebalancing) {
    ClusterState state() {
        return assessment.state();
    }

    /** Only one step acts on a state, since its writes outdate what the others saw. */
    List<Command> commands(Predicate<Command> possible) {
        return proposals.stream()
                .map(proposal -> proposal.commands().stream().filter(possible).toList())
                .filter(commands -> !commands.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    List<Notice> notices() {
        return proposals.stream()
                .flatMap(proposal -> proposal.notices().stream())
                .toList();
    }

    /** When to plan again even if nothing changes. */
    Optional<Duration> recheck() {
        return proposals.stream()
                .flatMap(proposal -> proposal.recheck().stream())
                .min(Comparator.naturalOrder());
    }
}
