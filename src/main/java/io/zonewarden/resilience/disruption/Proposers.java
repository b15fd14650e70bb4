package io.zonewarden.resilience.disruption;

import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.cluster.state.Settings;
import java.util.List;
import java.util.function.Predicate;

/** Every reason to remove a Machine, most urgent first. */
record Proposers(Settings settings) {
    /** A Cluster that is paused or being deleted is left exactly as it is. */
    List<Proposal> ask(ClusterState state, Proposer.Replacements replacements) {
        List<Proposer> proposers = state.cluster().paused() || state.cluster().deleting()
                ? List.of(new RebalanceProposer())
                : List.of(
                        new OutageProposer(settings),
                        (cluster, unused) -> RecoveryProposer.releases(cluster),
                        new RecoveryProposer(),
                        (cluster, unused) -> RecoveryProposer.falseMarks(cluster),
                        new LaunchRetryProposer(settings),
                        (cluster, unused) -> SurgeProposer.endPauses(cluster),
                        new SurgeProposer(settings),
                        (cluster, unused) -> Reattachment.cleanUp(cluster),
                        new DrainProposer(settings),
                        new RebalanceProposer(),
                        new ControlPlaneAdvisor());
        return proposers.stream()
                .map(proposer -> proposer.propose(state, replacements))
                .map(new RemovalGuard(state)::screen)
                .toList();
    }

    /** Only one proposer acts on a snapshot, since its writes outdate what the others saw. */
    static List<Command> commands(List<Proposal> proposals, Predicate<Command> possible) {
        return proposals.stream()
                .map(proposal -> proposal.commands().stream().filter(possible).toList())
                .filter(commands -> !commands.isEmpty())
                .findFirst()
                .orElse(List.of());
    }
}
