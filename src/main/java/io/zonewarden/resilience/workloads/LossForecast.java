package io.zonewarden.resilience.workloads;

import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.CreationOrder;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.SpreadGroup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** What becomes of each workload once a domain's Nodes take no pods, and some of its workers have been replaced elsewhere. */
public final class LossForecast {
    /**
     * @param lost its serving pods in the domain
     * @param stuck those of them that could run nowhere else, each with the reason
     * @param needsLabelsOff a hard spread lets the rest move only once the domain has left its count
     */
    public record Fate(Workload workload, List<Pod> lost, Map<Pod, Obstacle> stuck, boolean needsLabelsOff) {
        public Optional<Obstacle> obstacle() {
            return lost.stream().map(stuck::get).filter(Objects::nonNull).findFirst();
        }
    }

    private final List<Fate> fates = new ArrayList<>();
    private final List<WorkloadNode> lostNodes;
    private final WorkloadSnapshot snapshot;
    private final NodeDomains domains;
    private final String domain;

    /**
     * @param replaced the Machines that get a replacement
     * @param alive the Nodes go on running, as in a shift, so one keeps a label that something there selects by
     */
    public LossForecast(
            ClusterState state, WorkloadSnapshot snapshot, String domain, List<Machine> replaced, boolean alive) {
        this.snapshot = snapshot;
        this.domain = domain;
        domains = new NodeDomains(state, snapshot);
        lostNodes =
                snapshot.nodes().stream().filter(node -> isLost(node.name())).toList();
        List<List<Pod>> lost = snapshot.workloads().stream()
                .map(workload -> workload.pods().stream()
                        .filter(pod -> snapshot.serves(pod) && isLost(pod.node()))
                        .toList())
                .filter(pods -> !pods.isEmpty())
                .toList();

        Map<Pod, Destination> destinations = new Rescheduler(snapshot, replacements(state, replaced), terms(alive))
                .placeAll(lost.stream().flatMap(List::stream).toList());
        lost.forEach(pods -> {
            IdentityHashMap<Pod, Obstacle> stuck = new IdentityHashMap<>();
            boolean needsLabelsOff = false;
            for (Pod pod : pods) {
                Destination destination = Objects.requireNonNull(destinations.get(pod));
                destination.obstacle().ifPresent(obstacle -> stuck.put(pod, obstacle));
                needsLabelsOff |= !destination.labelsInTheWay().isEmpty();
            }
            fates.add(new Fate(snapshot.workloadOf(pods.get(0)), pods, stuck, needsLabelsOff));
        });
    }

    /** Of the workloads that serve from the domain. */
    public List<Fate> fates() {
        return fates;
    }

    /** How many more workers, like the domain's largest, the pods that find no room would need. */
    public int workersMissing() {
        Map<String, Double> needed = new HashMap<>();
        fates.forEach(fate -> fate.stuck().forEach((pod, obstacle) -> {
            if (obstacle.kind() == Obstacle.Kind.NO_ROOM) {
                pod.scheduling().requests().forEach((resource, amount) -> needed.merge(resource, amount, Double::sum));
            }
        }));
        int workers = 0;
        for (Map.Entry<String, Double> need : needed.entrySet()) {
            double each = lostNodes.stream()
                    .mapToDouble(node -> node.allocatable().getOrDefault(need.getKey(), 0.0))
                    .max()
                    .orElse(0);
            workers = Math.max(workers, (int) Math.ceil(need.getValue() / (each > 0 ? each : 1) - 1e-6));
        }
        return workers;
    }

    /** The budget that would keep the workload's pods from being evicted. */
    public Optional<Obstacle> blockingBudget(Fate fate) {
        return snapshot.budgetsOf(fate.lost().get(0)).stream()
                .flatMap(budget -> budget.obstacle().stream())
                .findFirst();
    }

    private boolean isLost(String node) {
        return domains.of(node).equals(domain);
    }

    private Rescheduler.Terms terms(boolean alive) {
        return new Rescheduler.Terms() {
            @Override
            public boolean isClosed(WorkloadNode node) {
                return isLost(node.name());
            }

            @Override
            public boolean mayLose(WorkloadNode node, String label) {
                return isLost(node.name()) && snapshot.mayLose(node, label, alive);
            }
        };
    }

    /** Each goes to the open domain where its pool has fewest. */
    private List<WorkloadNode> replacements(ClusterState state, List<Machine> replaced) {
        Map<String, Map<String, String>> samples = new TreeMap<>();
        snapshot.nodes().stream()
                .filter(node -> node.isReady() && !isLost(node.name()))
                .forEach(node -> samples.putIfAbsent(domains.of(node.name()), node.labels()));
        PlacementConstraints constraints = PlacementConstraints.of(state);
        MachineCounts counts = MachineCounts.of(state.machines());
        List<WorkloadNode> twins = new ArrayList<>();
        for (Machine machine : replaced) {
            Optional<String> target = constraints.openFor(machine.pool()).stream()
                    .filter(other -> !other.equals(domain) && !constraints.isOut(other))
                    .min(Comparator.comparing(other -> counts.inPool(machine.pool(), other)));
            WorkloadNode original = snapshot.node(machine.health().nodeName()).orElse(null);
            if (target.isPresent() && original != null) {
                counts.add(SpreadGroup.of(machine), target.get(), new CreationOrder(Instant.MAX, machine.name()));
                twins.add(original.twin(
                        "replacement of " + original.name(),
                        samples.getOrDefault(target.get(), Map.of("topology.kubernetes.io/zone", target.get())),
                        snapshot.podsOn(original.name()).stream()
                                .filter(pod -> pod.workload().isPerNode())
                                .toList()));
            }
        }
        return twins;
    }
}
