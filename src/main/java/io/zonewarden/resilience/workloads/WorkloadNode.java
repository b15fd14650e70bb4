package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.NodeStatus;
import io.zonewarden.cluster.capi.NodeZone;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Quantities;
import io.zonewarden.platform.kube.Resource;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What we keep of a Node.
 *
 * @param labels as the scheduler sees them now
 * @param zone the published domain that its labels name, or ""
 * @param allocatable in the units of {@link PodScheduling#requests}
 */
public record WorkloadNode(
        String name,
        String resourceVersion,
        Map<String, String> labels,
        String zone,
        List<Taint> taints,
        boolean unschedulable,
        boolean scaleDownDisabled,
        NodeStatus status,
        Map<String, Double> allocatable,
        NodeChanges changes) {
    public static final String HOSTNAME = "kubernetes.io/hostname";

    public static WorkloadNode of(JsonNode node, List<String> published) {
        JsonNode metadata = node.path("metadata");
        Map<String, String> labels = Json.stringMap(metadata.path("labels"));
        NodeChanges changes = NodeChanges.read(Json.text(metadata.path("annotations"), NodeChanges.ANNOTATION));
        Map<String, Double> allocatable = new HashMap<>();
        Json.stringMap(node.at("/status/allocatable"))
                .forEach((name, amount) -> allocatable.put(name, Quantities.parse(amount)));
        return new WorkloadNode(
                Json.shortText(metadata, "name"),
                Json.shortText(metadata, "resourceVersion"),
                labels,
                NodeZone.of(restored(labels, changes), Json.text(node.at("/spec/providerID")), published)
                        .orElse(""),
                node.at("/spec/taints").valueStream().map(Taint::of).toList(),
                node.at("/spec/unschedulable").booleanValue(),
                Json.text(metadata.path("annotations"), NodeChanges.NO_SCALE_DOWN)
                        .equals("true"),
                NodeStatus.ofNode(node),
                Map.copyOf(allocatable),
                changes);
    }

    /** With those that we have taken off. */
    public Map<String, String> ownLabels() {
        return restored(labels, changes);
    }

    /** Leaves it with just these changes of ours, unless it has changed since it was read. */
    public void change(KubeApi api, NodeChanges wanted) {
        wanted.patchFor(this).ifPresent(patch -> api.mergePatch(Resource.NODES.at(Key.clusterScoped(name)), patch));
    }

    /** An empty one like it, as a replacement in the zone of {@code sample} would be. */
    public WorkloadNode twin(String twinName, Map<String, String> sample, List<Pod> daemons) {
        Map<String, String> twinLabels = new HashMap<>(ownLabels());
        twinLabels.replaceAll((key, value) -> key.contains("zone")
                ? sample.getOrDefault(key, value)
                : value.equals(name) || key.equals(HOSTNAME) ? twinName : value);
        Map<String, Double> free = new HashMap<>(allocatable);
        daemons.forEach(pod -> pod.scheduling()
                .requests()
                .forEach((resource, amount) -> free.computeIfPresent(resource, (key, left) -> left - amount)));
        return new WorkloadNode(
                twinName,
                "",
                twinLabels,
                "",
                taints.stream().filter(taint -> !taint.isTransient()).toList(),
                false,
                false,
                new NodeStatus(NodeStatus.State.READY, Instant.EPOCH),
                free,
                NodeChanges.NONE);
    }

    public boolean isReady() {
        return status.up();
    }

    /** It has been Ready, and is not. */
    public boolean isDead() {
        return status.down();
    }

    public boolean hasTaint(String key) {
        return taints.stream().anyMatch(taint -> taint.key().equals(key));
    }

    /** It is Ready, and the controllers have yet to notice. */
    public boolean isStillTaintedAsDead() {
        return isReady()
                && (changes.fenced()
                        || Stream.of("node.kubernetes.io/unreachable", "node.kubernetes.io/not-ready", Taint.SHUT_DOWN)
                                .anyMatch(this::hasTaint));
    }

    /** Somebody else keeps ordinary pods off it. */
    public boolean isReserved() {
        return (unschedulable && !changes.cordoned())
                || taints.stream().anyMatch(taint -> taint.repels() && !taint.isTransient());
    }

    private static Map<String, String> restored(Map<String, String> labels, NodeChanges changes) {
        if (changes.labelsOff().isEmpty()) {
            return labels;
        }
        Map<String, String> all = new HashMap<>(changes.labelsOff());
        all.putAll(labels);
        return all;
    }
}
