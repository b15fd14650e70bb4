package io.zonewarden.resilience.workloads;

import io.zonewarden.platform.kube.LabelSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one judge of whether a pod can run elsewhere, for outages, shifts, drills and the survey. It follows the scheduler's
 * filters, and remembers each pod that it has placed, so the next finds that room taken.
 */
public final class Rescheduler {
    /** Several times what 500 Nodes and 15,000 pods take. A tenant's cluster must not keep a core busy for long. */
    private static final long MAX_STEPS = 50_000_000;

    /** What is about to be done to the Nodes. */
    public interface Terms {
        /** No pod may go there. */
        boolean isClosed(WorkloadNode node);

        /** The label may be taken off it. */
        boolean mayLose(WorkloadNode node, String label);
    }

    private final Map<String, WorkloadNode> nodes = new LinkedHashMap<>();
    private final Map<Set<Destination.NodeLabel>, Set<Destination.NodeLabel>> labelSets = new HashMap<>();
    private final WorkloadSnapshot snapshot;
    private final PodLocations locations;
    private final List<WorkloadNode> open;
    private final Terms terms;

    /** For the last kind of pod only, as the pods of a workload come together. */
    private @Nullable PodScheduling lastKind;

    private List<WorkloadNode> selected = List.of();
    private List<SpreadDomains> spreads = List.of();
    private long steps;

    /** @param added Nodes that do not exist yet */
    public Rescheduler(WorkloadSnapshot snapshot, List<WorkloadNode> added, Terms terms) {
        this.snapshot = snapshot;
        this.terms = terms;
        Stream.concat(snapshot.nodes().stream(), added.stream()).forEach(node -> nodes.put(node.name(), node));
        locations = new PodLocations(snapshot);
        open = nodes.values().stream()
                .filter(node -> node.isReady() && !node.unschedulable() && !terms.isClosed(node))
                .toList();
    }

    /** For pods that all leave at once. Those of one kind should come together. */
    public Map<Pod, Destination> placeAll(List<Pod> pods) {
        pods.forEach(locations::lift);
        IdentityHashMap<Pod, Destination> destinations = new IdentityHashMap<>();
        pods.forEach(pod -> destinations.put(pod, place(pod)));
        return destinations;
    }

    /** Moves it in the model, if there is room. */
    public Destination place(Pod pod) {
        if (!pod.workload().hasController()) {
            return Destination.none(Obstacle.Kind.NO_CONTROLLER, "nothing would create it again");
        }
        Optional<String> from = locations.lift(pod);
        Destination destination = find(pod);
        if (!destination.hasRoom()) {
            from.ifPresent(node -> locations.put(pod, node));
        }
        return destination;
    }

    private Destination find(Pod pod) {
        prepare(pod.scheduling());
        List<WorkloadNode> fit = selected;
        for (Volume volume : snapshot.volumesOf(pod)) {
            Predicate<WorkloadNode> reaches = node -> volume.selector().matches(node.name(), node.labels());
            fit = filter(fit, reaches);
            if (!open.isEmpty() && filter(open, reaches).isEmpty()) {
                boolean local = nodes.values().stream().anyMatch(volume.selector()::names)
                        || volume.selector().uses(WorkloadNode.HOSTNAME);
                return Destination.none(
                        local ? Obstacle.Kind.LOCAL_VOLUME : Obstacle.Kind.ZONAL_VOLUME,
                        "its volume " + volume.name() + " is only at " + volume.selector());
            }
        }
        if (fit.isEmpty()) {
            String selector = pod.scheduling().selector().toString();
            return Destination.none(
                    Obstacle.Kind.NODE_SELECTOR,
                    "no other Node is open to it" + (selector.isEmpty() ? "" : " that has " + selector));
        }
        for (PodScheduling.Affinity affinity : pod.scheduling().affinities()) {
            fit = filter(fit, allowedBy(affinity, pod));
            if (fit.isEmpty()) {
                return Destination.none(
                        affinity.anti() ? Obstacle.Kind.ANTI_AFFINITY : Obstacle.Kind.AFFINITY,
                        "its required " + (affinity.anti() ? "anti-affinity" : "pod affinity") + " on " + affinity.key()
                                + " leaves no Node");
            }
        }
        return spread(pod, fit);
    }

    private Destination spread(Pod pod, List<WorkloadNode> fit) {
        List<WorkloadNode> asItIs = fit;
        List<WorkloadNode> reduced = fit;
        List<SpreadDomains> inTheWay = new ArrayList<>();
        for (SpreadDomains domains : spreads) {
            PodScheduling.Spread spread = domains.spread();
            List<String> peers = peers(spread.pods(), List.of(pod.workload().namespace()));
            Predicate<WorkloadNode> now = domains.allows(pod, peers, false);
            asItIs = filter(asItIs, now);
            reduced = filter(reduced, domains.allows(pod, peers, true).or(now));
            if (reduced.isEmpty()) {
                return domains.lasting() < spread.minDomains()
                        ? Destination.none(
                                Obstacle.Kind.MIN_DOMAINS,
                                "its spread has minDomains " + spread.minDomains() + ", and " + domains.lasting()
                                        + " are left")
                        : Destination.none(
                                Obstacle.Kind.SPREAD,
                                "its DoNotSchedule spread on " + spread.key()
                                        + " still counts Nodes that it cannot use");
            }
            if (!reduced.stream().allMatch(now)) {
                inTheWay.add(domains);
            }
        }
        if (put(pod, asItIs)) {
            return new Destination(Optional.empty(), Set.of());
        }
        // Thousands of pods are held back by the same labels.
        Set<Destination.NodeLabel> labels = labelSets.computeIfAbsent(
                inTheWay.stream()
                        .flatMap(domains -> domains.removable().stream())
                        .collect(Collectors.toSet()),
                first -> first);
        return new Destination(
                put(pod, reduced)
                        ? Optional.empty()
                        : Optional.of(new Obstacle(Obstacle.Kind.NO_ROOM, "no Node that it may use has room for it")),
                labels);
    }

    /** On the emptiest that has room, as the scheduler would. */
    private boolean put(Pod pod, List<WorkloadNode> allowed) {
        spend(allowed.size());
        Optional<WorkloadNode> best = locations.emptiest(allowed, pod);
        best.ifPresent(node -> locations.put(pod, node.name()));
        return best.isPresent();
    }

    private Predicate<WorkloadNode> allowedBy(PodScheduling.Affinity affinity, Pod pod) {
        Set<String> taken = new HashSet<>();
        for (String peer : peers(affinity.pods(), affinity.namespaces())) {
            Optional.ofNullable(nodes.get(peer))
                    .map(node -> node.labels().get(affinity.key()))
                    .ifPresent(taken::add);
        }
        // The first of a group that keeps together may go anywhere.
        if (!affinity.anti() && taken.isEmpty() && affinity.pods().matches(pod.labels())) {
            return node -> true;
        }
        return node -> taken.contains(node.labels().get(affinity.key())) != affinity.anti();
    }

    private void prepare(PodScheduling kind) {
        if (!kind.equals(lastKind)) {
            lastKind = kind;
            spend((long) nodes.size() * kind.spreads().size());
            selected = filter(
                    open,
                    node -> kind.selector().matches(node.name(), node.labels())
                            && node.taints().stream().allMatch(kind::tolerates));
            spreads = kind.spreads().stream()
                    .map(spread -> new SpreadDomains(kind, spread, nodes.values(), terms))
                    .toList();
        }
    }

    private List<String> peers(LabelSelector selector, List<String> namespaces) {
        List<Pod> candidates = locations.candidatesFor(selector);
        spend(candidates.size());
        return locations.nodesOf(candidates, selector, namespaces);
    }

    private List<WorkloadNode> filter(List<WorkloadNode> all, Predicate<WorkloadNode> test) {
        spend(all.size());
        return all.stream().filter(test).toList();
    }

    private void spend(long more) {
        steps += more;
        if (steps > MAX_STEPS) {
            throw new WorkloadUnreachableException(
                    WorkloadUnreachableException.Reason.UNREACHABLE,
                    "The workload cluster has too many pods and Nodes to judge.");
        }
    }
}
