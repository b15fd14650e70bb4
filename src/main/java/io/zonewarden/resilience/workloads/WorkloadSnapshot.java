package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One look at a workload cluster, indexed. */
public final class WorkloadSnapshot {
    private static final Resource VOLUMES = new Resource("", "v1", "persistentvolumes");
    private static final Resource STATEFUL_SETS = new Resource("apps", "v1", "statefulsets");
    private static final Resource BUDGETS = new Resource("policy", "v1", "poddisruptionbudgets");
    private static final Selection UNFINISHED =
            new Selection("", "", "status.phase!=Succeeded,status.phase!=Failed", false);

    private final Map<String, WorkloadNode> nodes = new TreeMap<>();
    private final Map<String, List<Pod>> podsByNode = new TreeMap<>();
    private final Map<Key, Volume> volumesByClaim = new HashMap<>();
    private final Map<String, List<DisruptionBudget>> budgetsByNamespace = new HashMap<>();
    private final Map<WorkloadName, Workload> workloads = new LinkedHashMap<>();

    private WorkloadSnapshot() {}

    /** The Nodes come last: they are the evidence that must be freshest, and a pod's Node that they lack is truly gone. */
    public static WorkloadSnapshot read(WorkloadConnection cluster, List<String> domains) {
        try {
            return list(cluster, domains);
        } catch (ApiException e) {
            throw WorkloadUnreachableException.of(
                    "read the workload cluster", "list its Nodes, pods and their like", e);
        }
    }

    private static WorkloadSnapshot list(WorkloadConnection cluster, List<String> domains) {
        KubeApi api = cluster.api();
        Projections shared = new Projections(cluster.memory());
        WorkloadSnapshot snapshot = new WorkloadSnapshot();
        api.forEach(VOLUMES, Selection.ALL, object -> {
            Volume volume = Volume.of(object, shared);
            if (!List.of("Released", "Failed").contains(Json.text(object.at("/status/phase")))) {
                snapshot.volumesByClaim.put(volume.claim(), volume);
            }
        });
        api.forEach(BUDGETS, Selection.ALL, object -> {
            if (object.path("spec").has("selector")) {
                DisruptionBudget budget = shared.counted(DisruptionBudget.of(object));
                snapshot.budgetsByNamespace
                        .computeIfAbsent(budget.key().namespace(), first -> new ArrayList<>())
                        .add(budget);
            }
        });
        Map<WorkloadName, Integer> replicas = new LinkedHashMap<>();
        api.forEach(Resource.DEPLOYMENTS, Selection.ALL, object -> putReplicas("Deployment", object, replicas, shared));
        api.forEach(STATEFUL_SETS, Selection.ALL, object -> putReplicas("StatefulSet", object, replicas, shared));
        List<Pod> pods = api.list(Resource.PODS, UNFINISHED, object -> Pod.of(object, shared));
        nodesOf(cluster, domains).forEach(node -> snapshot.nodes.put(node.name(), node));
        snapshot.index(pods, replicas);
        return snapshot;
    }

    public static List<WorkloadNode> nodesOf(WorkloadConnection cluster, List<String> domains) {
        Projections shared = new Projections(cluster.memory());
        return cluster.api()
                .list(Resource.NODES, Selection.ALL, object -> shared.counted(WorkloadNode.of(object, domains)));
    }

    /** Sorted by name. */
    public Collection<WorkloadNode> nodes() {
        return nodes.values();
    }

    public Optional<WorkloadNode> node(String name) {
        return Optional.ofNullable(nodes.get(name));
    }

    public Stream<Pod> pods() {
        return podsByNode.values().stream().flatMap(List::stream);
    }

    /** @param node it may have been deleted. "" gives those that are not scheduled */
    public List<Pod> podsOn(String node) {
        return podsByNode.getOrDefault(node, List.of());
    }

    /** Without DaemonSets and static pods. */
    public Collection<Workload> workloads() {
        return workloads.values();
    }

    public Workload workloadOf(Pod pod) {
        return Objects.requireNonNull(workloads.get(pod.workload()));
    }

    public boolean serves(Pod pod) {
        return pod.ready()
                && !pod.terminating()
                && node(pod.node()).filter(WorkloadNode::isReady).isPresent();
    }

    public List<Volume> volumesOf(Pod pod) {
        return pod.claims().stream()
                .map(claim -> volumesByClaim.get(pod.key().sibling(claim)))
                .filter(Objects::nonNull)
                .toList();
    }

    public List<DisruptionBudget> budgetsOf(Pod pod) {
        return budgetsByNamespace.getOrDefault(pod.workload().namespace(), List.of()).stream()
                .filter(budget -> budget.pods().matches(pod.labels()))
                .toList();
    }

    /** Its successor cannot start until it is known to have stopped, as they would share a name or a disk. */
    public boolean needsFence(Pod pod) {
        return pod.workload().kind().equals("StatefulSet")
                || volumesOf(pod).stream().anyMatch(Volume::exclusive);
    }

    /** Data would go with its Machine, whether or not a pod uses that just now. */
    public boolean hasLocalVolume(WorkloadNode node) {
        return volumesByClaim.values().stream()
                        .anyMatch(volume -> volume.selector().names(node))
                || podsOn(node.name()).stream()
                        .flatMap(pod -> volumesOf(pod).stream())
                        .anyMatch(Volume::onDisk);
    }

    /** Whether the Node can do without this label. A live one needs it if a pod there, or a volume of one, selects by it. */
    public boolean mayLose(WorkloadNode node, String label, boolean alive) {
        // Cleaners of local volumes delete those whose hostname no Node bears.
        if (label.equals(WorkloadNode.HOSTNAME) && hasLocalVolume(node)) {
            return false;
        }
        return !alive
                || podsOn(node.name()).stream()
                        .noneMatch(pod -> pod.scheduling().selector().uses(label)
                                || volumesOf(pod).stream()
                                        .anyMatch(volume -> volume.selector().uses(label)));
    }

    private static void putReplicas(
            String kind, JsonNode object, Map<WorkloadName, Integer> replicas, Projections shared) {
        Key key = Key.of(object);
        replicas.put(
                shared.once(new WorkloadName(kind, key.namespace(), key.name())),
                object.path("metadata").hasNonNull("deletionTimestamp")
                        ? 0
                        : object.at("/spec/replicas").asInt(1));
    }

    private void index(List<Pod> pods, Map<WorkloadName, Integer> replicas) {
        Map<WorkloadName, List<Pod>> byWorkload = new LinkedHashMap<>();
        replicas.keySet().forEach(name -> byWorkload.put(name, new ArrayList<>()));
        for (Pod pod : pods) {
            podsByNode.computeIfAbsent(pod.node(), first -> new ArrayList<>()).add(pod);
            if (!pod.workload().isPerNode()) {
                byWorkload
                        .computeIfAbsent(pod.workload(), first -> new ArrayList<>())
                        .add(pod);
            }
        }
        byWorkload.forEach((name, its) -> {
            // An operator that gives its pods identities, as a StatefulSet does, creates no other until one has gone.
            int present = (int) its.stream()
                    .filter(pod -> !pod.terminating() || needsFence(pod))
                    .count();
            workloads.put(
                    name,
                    new Workload(
                            name,
                            replicas.getOrDefault(name, present),
                            (int) its.stream().filter(this::serves).count(),
                            its));
        });
    }
}
