package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.kube.LabelSelector;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** Where the pods are in a {@link Rescheduler}'s model, and what they leave free. */
final class PodLocations {
    private final IdentityHashMap<Pod, String> nodeOf = new IdentityHashMap<>();
    private final Map<String, Map<String, Double>> used = new HashMap<>();

    /** Asked for every Node and pod, so it is kept until the Node's pods change. */
    private final Map<String, Double> freeCpu = new HashMap<>();

    /** By key and value, for the keys that some selector has asked about. */
    private final Map<String, Map<String, List<Pod>>> byLabel = new HashMap<>();

    private final List<Pod> pods;

    PodLocations(WorkloadSnapshot snapshot) {
        pods = snapshot.pods().toList();
        // A pod that is being deleted is about to make room, and the scheduler leaves it out of a spread.
        pods.stream().filter(pod -> !pod.node().isEmpty() && !pod.terminating()).forEach(pod -> put(pod, pod.node()));
    }

    void put(Pod pod, String node) {
        nodeOf.put(pod, node);
        use(pod, node, 1);
    }

    /** Returns where it was. */
    Optional<String> lift(Pod pod) {
        Optional<String> node = Optional.ofNullable(nodeOf.remove(pod));
        node.ifPresent(name -> use(pod, name, -1));
        return node;
    }

    /** Of those that have room for it, the first with the most CPU free. */
    Optional<WorkloadNode> emptiest(List<WorkloadNode> nodes, Pod pod) {
        WorkloadNode best = null;
        double most = Double.NEGATIVE_INFINITY;
        for (WorkloadNode node : nodes) {
            double free = freeCpu.computeIfAbsent(node.name(), first -> free(node, "cpu"));
            if (free > most && hasRoom(node, pod)) {
                best = node;
                most = free;
            }
        }
        return Optional.ofNullable(best);
    }

    private boolean hasRoom(WorkloadNode node, Pod pod) {
        for (Map.Entry<String, Double> request : pod.scheduling().requests().entrySet()) {
            // Thousandths of a core do not add up exactly.
            if (request.getValue() > 0 && request.getValue() > free(node, request.getKey()) + 1e-6) {
                return false;
            }
        }
        return true;
    }

    private double free(WorkloadNode node, String resource) {
        return node.allocatable().getOrDefault(resource, resource.startsWith(PodScheduling.HOST_PORT) ? 1.0 : 0.0)
                - used.getOrDefault(node.name(), Map.of()).getOrDefault(resource, 0.0);
    }

    /** Those that the selector may match. */
    List<Pod> candidatesFor(LabelSelector selector) {
        return selector.requirements().stream()
                .filter(requirement -> requirement.operator().equals("In")
                        && requirement.values().size() == 1)
                .map(requirement -> byLabel.computeIfAbsent(requirement.key(), this::index)
                        .getOrDefault(requirement.values().get(0), List.of()))
                .min(Comparator.comparing(List::size))
                .orElse(pods);
    }

    /** @param namespaces empty for all */
    List<String> nodesOf(List<Pod> candidates, LabelSelector selector, List<String> namespaces) {
        return candidates.stream()
                .filter(pod -> (namespaces.isEmpty()
                                || namespaces.contains(pod.workload().namespace()))
                        && selector.matches(pod.labels()))
                .map(nodeOf::get)
                .filter(Objects::nonNull)
                .toList();
    }

    private Map<String, List<Pod>> index(String key) {
        return pods.stream()
                .filter(pod -> pod.labels().containsKey(key))
                .collect(Collectors.groupingBy(pod -> pod.labels().getOrDefault(key, "")));
    }

    private void use(Pod pod, String node, int sign) {
        freeCpu.remove(node);
        Map<String, Double> amounts = used.computeIfAbsent(node, first -> new HashMap<>());
        pod.scheduling().requests().forEach((resource, amount) -> amounts.merge(resource, sign * amount, Double::sum));
    }
}
