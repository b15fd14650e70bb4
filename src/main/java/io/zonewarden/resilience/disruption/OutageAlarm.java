package io.zonewarden.resilience.disruption;

import static java.util.stream.Collectors.groupingBy;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.text.Text;
import io.zonewarden.resilience.health.DomainHealth;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The Warning for an outage: which domain, how many workers short, what is stuck, and which setting would help. */
final class OutageAlarm {
    static final String REASON = "DomainOut";

    private OutageAlarm() {}

    static Optional<Notice> of(ClusterState state, List<DomainHealth.Outage> outages) {
        if (outages.isEmpty()) {
            return Optional.empty();
        }
        List<String> sentences = new ArrayList<>();
        outages.forEach(outage -> sentences.add("Domain " + outage.domain() + " is out, with "
                + outage.dead().size() + " of " + Text.count(outage.nodes(), "Node") + " not ready."));
        int desired = new Budget(MoveBlockers.of(state)).desiredWorkers();
        long ready = state.machines().stream()
                .filter(machine -> machine.role() == Machine.Role.WORKER && MachineSetIndex.isReady(machine))
                .count();
        sentences.add(
                ready < desired
                        ? "The Cluster is " + Text.count(desired - ready, "worker") + " short, at " + ready + " of "
                                + desired + "."
                        : "No worker is missing.");
        sentences.add(advice(state));
        Set<String> dead =
                outages.stream().flatMap(outage -> outage.dead().stream()).collect(Collectors.toSet());
        Map<Boolean, List<String>> byDeletion = state.machines().stream()
                .filter(machine -> dead.contains(machine.key().name()))
                .collect(groupingBy(
                        Machine::deleting,
                        TreeMap::new,
                        Collectors.mapping(machine -> machine.key().name(), Collectors.toList())));
        byDeletion.forEach((deleting, names) ->
                sentences.add((deleting ? "Stuck in deletion: " : "Down: ") + Text.list(names) + "."));
        return Optional.of(Notice.warning(REASON, String.join(" ", sentences)));
    }

    /** What the policy does about an outage, and what more it could. */
    static String advice(ClusterState state) {
        PlacementPolicy.Outage policy = state.policy().outage();
        String replace = "set outage.action: Replace in the PlacementPolicy "
                + state.cluster().key() + " to have workers replaced in other domains.";
        if (policy.holds() && !state.context().mode().assigns()) {
            return "Its policy's outage.action takes effect once the mode is Assign.";
        }
        return switch (policy.action()) {
            case REPORT -> "A MachineSet replaces no Machine that is down or stuck in deletion; " + replace;
            case HOLD -> "The policy holds its Machines after " + Text.duration(policy.after()) + "; " + replace;
            case REPLACE ->
                "The policy has its workers replaced elsewhere after " + Text.duration(policy.after()) + ".";
        };
    }
}
