package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What we keep of a pod that has not finished.
 *
 * @param node "" until it is scheduled
 * @param unschedulable the scheduler has tried it, and found no Node
 * @param claims the names of its PersistentVolumeClaims
 */
public record Pod(
        String name,
        String uid,
        String resourceVersion,
        WorkloadName workload,
        Map<String, String> labels,
        String node,
        Instant created,
        boolean ready,
        boolean terminating,
        boolean unschedulable,
        List<String> claims,
        PodScheduling scheduling) {
    static Pod of(JsonNode pod, Projections shared) {
        JsonNode metadata = pod.path("metadata");
        JsonNode spec = pod.path("spec");
        WorkloadName workload = shared.once(WorkloadName.ofPod(metadata));
        Map<String, String> labels = shared.once(Map.copyOf(Json.stringMap(metadata.path("labels"))));
        Pod read = new Pod(
                Json.shortText(metadata, "name"),
                Json.shortText(metadata, "uid"),
                Json.shortText(metadata, "resourceVersion"),
                workload,
                labels,
                shared.once(Json.shortText(spec, "nodeName")),
                Json.instant(metadata.path("creationTimestamp")).orElse(Instant.EPOCH),
                Condition.is(pod, "Ready", "True"),
                metadata.hasNonNull("deletionTimestamp"),
                Condition.is(pod, "PodScheduled", "False")
                        && spec.path("schedulingGates").isEmpty(),
                shared.once(spec.path("volumes")
                        .valueStream()
                        .map(volume -> Json.text(volume.at("/persistentVolumeClaim/claimName")))
                        .filter(claim -> !claim.isEmpty())
                        .toList()),
                shared.once(PodScheduling.of(spec, workload.namespace(), labels, workload.isPerNode())));
        shared.count(240 + 2L * (read.name.length() + read.uid.length() + read.resourceVersion.length()));
        return read;
    }

    public Key key() {
        return new Key(workload.namespace(), name);
    }
}
