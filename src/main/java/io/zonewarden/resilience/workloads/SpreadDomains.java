package io.zonewarden.resilience.workloads;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** The values of a hard spread's key as the scheduler counts them for one kind of pod, and those that could be taken out of that count. */
final class SpreadDomains {
    /** Each Node that counts, with its value. */
    private final Map<String, String> valueOf = new HashMap<>();

    private final Set<String> all = new HashSet<>();

    /** Those that some Node keeps in the count, whatever we do. */
    private final Set<String> lasting = new HashSet<>();

    private final Set<Destination.NodeLabel> removable = new HashSet<>();
    private final PodScheduling.Spread spread;

    SpreadDomains(
            PodScheduling pod, PodScheduling.Spread spread, Collection<WorkloadNode> nodes, Rescheduler.Terms terms) {
        this.spread = spread;
        for (WorkloadNode node : nodes) {
            boolean counts = pod.spreads().stream()
                            .allMatch(any -> node.labels().containsKey(any.key()))
                    && (!spread.honorsSelector() || pod.selector().matches(node.name(), node.labels()))
                    && (!spread.honorsTaints()
                            || (!terms.isClosed(node) && node.taints().stream().allMatch(pod::tolerates)));
            if (counts) {
                String value = Objects.requireNonNull(node.labels().get(spread.key()));
                valueOf.put(node.name(), value);
                all.add(value);
                if (!terms.mayLose(node, spread.key())) {
                    lasting.add(value);
                }
            }
        }
        valueOf.forEach((node, value) -> {
            if (!lasting.contains(value)) {
                removable.add(new Destination.NodeLabel(node, spread.key()));
            }
        });
    }

    PodScheduling.Spread spread() {
        return spread;
    }

    Set<Destination.NodeLabel> removable() {
        return removable;
    }

    int lasting() {
        return lasting.size();
    }

    /**
     * The Nodes where one more pod keeps the skew within bounds.
     *
     * @param peers the Node of each pod that the spread selects
     * @param reduced once the removable labels are off
     */
    Predicate<WorkloadNode> allows(Pod pod, List<String> peers, boolean reduced) {
        Set<String> values = reduced ? lasting : all;
        Map<String, Integer> counts = new HashMap<>();
        peers.stream()
                .map(valueOf::get)
                .filter(values::contains)
                .forEach(value -> counts.merge(value, 1, Integer::sum));
        int fewest = counts.isEmpty() || counts.size() < values.size() || values.size() < spread.minDomains()
                ? 0
                : Collections.min(counts.values());
        int itself = spread.pods().matches(pod.labels()) ? 1 : 0;
        return node -> {
            String value = node.labels().get(spread.key());
            return values.contains(value) && counts.getOrDefault(value, 0) + itself - fewest <= spread.maxSkew();
        };
    }
}
