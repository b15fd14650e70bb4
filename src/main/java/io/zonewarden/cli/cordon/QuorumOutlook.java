package io.zonewarden.cli.cordon;

import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.platform.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What becomes of the control planes that have a member in a domain, said before that is drained or shifted. */
final class QuorumOutlook {
    private QuorumOutlook() {}

    static List<String> ofDrain(List<ClusterState> states, String domain) {
        return lines(
                states,
                domain,
                state -> state.policy().controlPlane() == PlacementPolicy.ControlPlane.BALANCE
                        ? "A rollout moves them out after the workers, and the quorum then depends on "
                                + (state.cluster().controlPlaneDomainNames().size() > 3
                                        ? "no one domain"
                                        : "one of the other domains")
                        : "They stay there, unless you set controlPlane: Balance");
    }

    static List<String> ofShift(List<ClusterState> states, String domain) {
        return lines(states, domain, state -> "They stay there");
    }

    /** Clusters that fare alike share a line. */
    private static List<String> lines(
            List<ClusterState> states, String domain, Function<ClusterState, String> members) {
        Map<String, List<String>> clusters = new TreeMap<>();
        for (ClusterState state : states) {
            Quorum quorum = Quorum.of(state.machines());
            int there = quorum.spread().getOrDefault(domain, 0);
            if (there > 0) {
                String outlook = "%d of %s in %s. %s. Without %s as they are, %d would be left, which %s."
                        .formatted(
                                there,
                                Text.count(quorum.members(), "member"),
                                domain,
                                members.apply(state),
                                domain,
                                quorum.leftWithout(domain),
                                quorum.lostWith(domain) ? "is NO quorum" : "is a quorum");
                clusters.computeIfAbsent(outlook, first -> new ArrayList<>())
                        .add(state.cluster().key().toString());
            }
        }
        return clusters.entrySet().stream()
                .map(same -> "Control plane of " + Text.list(same.getValue()) + ": " + same.getKey())
                .toList();
    }
}
