package io.zonewarden.disruption;

import io.zonewarden.health.HealthSettings;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.util.List;
import java.util.function.Predicate;

/** Every reason to remove a Machine, most urgent first. */
record Proposers(HealthSettings settings) {
    /** A Cluster that is paused or being deleted is left exactly as it is. */
    List<Proposal> ask(ClusterSnapshot snapshot, Proposer.Replacements replacements) {
        List<Proposer> proposers =
                snapshot.cluster().paused() || snapshot.cluster().deleting()
                        ? List.of(new RebalanceProposer())
                        : List.of(
                                new OutageProposer(settings),
                                (cluster, unused) -> RecoveryProposer.releases(cluster),
                                new RecoveryProposer(),
                                (cluster, unused) -> RecoveryProposer.falseMarks(cluster),
                                new LaunchRetryProposer(settings),
                                (cluster, unused) -> SurgeProposer.endPauses(cluster),
                                new SurgeProposer(settings),
                                (cluster, unused) -> Swap.cleanUp(cluster),
                                new DrainProposer(settings),
                                new RebalanceProposer(),
                                new ControlPlaneAdvisor());
        return proposers.stream()
                .map(proposer -> proposer.propose(snapshot, replacements))
                .map(new RemovalGuard(snapshot)::screen)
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
