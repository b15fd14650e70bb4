package io.zonewarden.resilience.disruption;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What one proposer wants for one Cluster. Any of its commands may be left out without harm to the others.
 *
 * @param notices how things stand: why it holds back, or what it would do in Audit mode
 * @param recheck when to ask again even if nothing changes
 * @param rebalancing the state of rebalancing, from that proposer
 */
record Proposal(
        List<Command> commands,
        List<Notice> notices,
        Optional<Duration> recheck,
        Optional<RebalanceStep.State> rebalancing) {
    static final Proposal NONE = new Proposal(List.of(), List.of(), Optional.empty(), Optional.empty());

    /** From a proposer that waits for some time to pass, and so is asked again soon. */
    static Proposal timed(List<Command> commands, List<Notice> notices) {
        return new Proposal(commands, Notice.merged(notices), Optional.of(Duration.ofSeconds(2)), Optional.empty());
    }

    Proposal with(List<Command> otherCommands, List<Notice> moreNotices) {
        return new Proposal(
                otherCommands,
                Stream.concat(notices.stream(), moreNotices.stream()).toList(),
                recheck,
                rebalancing);
    }
}
