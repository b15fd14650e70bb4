package io.zonewarden.scheduler;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.BackOff;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;

/** Scores and filters Nodes by what one Cluster's domains mean for its pods, at one moment. */
final class NodeScorer {
    /** Drops nothing, and scores every Node alike. */
    static final NodeScorer NEUTRAL =
            new NodeScorer(List.of(), PlacementPolicy.NONE, List.of(), Set.of(), List.of(), Instant.EPOCH);

    private static final int CORDONED = 0;
    private static final int BACKED_OFF = 1;
    private static final int ON_TRIAL = 2;
    private static final int LOWEST_HEALTHY = 3;
    /** That of a healthy domain of average weight, and so of a Node that we do not know. */
    private static final int AVERAGE = 5;

    private static final int HIGHEST = 10;
    /** A replacement can take the Node name of a Machine that is on its way out. */
    private static final Comparator<Machine> CURRENT =
            Comparator.comparing((Machine machine) -> !machine.deleting()).thenComparing(Machine::created);

    private final PlacementPolicy policy;
    private final Map<String, Machine> machinesByNode = new HashMap<>();
    private final Map<String, Integer> scores = new HashMap<>();

    NodeScorer(
            List<String> published,
            PlacementPolicy policy,
            List<BackOff> backOffs,
            Set<String> out,
            List<Machine> machines,
            Instant now) {
        this.policy = policy;
        for (Machine machine : machines) {
            if (machine.health().hasNode() && !machine.zone().isEmpty()) {
                machinesByNode.merge(machine.health().nodeName(), machine, BinaryOperator.maxBy(CURRENT));
            }
        }
        double averageWeight = published.stream()
                .mapToInt(domain -> policy.domain(domain).weight())
                .average()
                .orElse(1);
        for (String domain : published) {
            long score = Math.round(AVERAGE * (policy.domain(domain).weight() / averageWeight));
            scores.put(domain, (int) Math.max(LOWEST_HEALTHY, Math.min(HIGHEST, score)));
        }
        backOffs.forEach(backOff ->
                scores.merge(backOff.domain(), now.isBefore(backOff.until()) ? BACKED_OFF : ON_TRIAL, Math::min));
        out.forEach(domain -> scores.put(domain, BACKED_OFF));
    }

    /** Its Machine's domain, else its zone label, else "". */
    String domainOf(CandidateNode node) {
        Machine machine = machinesByNode.get(node.name());
        return machine == null ? node.zone() : machine.zone();
    }

    boolean isCordoned(CandidateNode node) {
        return policy.domain(domainOf(node)).cordoned();
    }

    /** A pod that fits only in cordoned domains, as a DaemonSet's or one with a zonal volume, must still run. */
    boolean canAvoidCordons(List<CandidateNode> nodes) {
        return !nodes.stream().allMatch(this::isCordoned);
    }

    int score(CandidateNode node) {
        return isCordoned(node) ? CORDONED : scores.getOrDefault(domainOf(node), AVERAGE);
    }
}
