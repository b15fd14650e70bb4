package io.zonewarden.resilience.workloads;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Owner;
import io.zonewarden.platform.json.Json;

/** What keeps a set of pods running, or a pod that has no controller. */
public record WorkloadName(String kind, String namespace, String name) {
    /** A Deployment's pod is owned by a ReplicaSet, whose name is the Deployment's and the pod's template hash. */
    static WorkloadName ofPod(JsonNode metadata) {
        String namespace = Json.shortText(metadata, "namespace");
        Owner owner = Owner.of(metadata).orElse(new Owner("Pod", Json.shortText(metadata, "name"), ""));
        String hash = "-" + Json.text(metadata.path("labels"), "pod-template-hash");
        if (metadata.path("annotations").has("kubernetes.io/config.mirror")) {
            return new WorkloadName("Node", namespace, "");
        }
        if (owner.kind().equals("ReplicaSet") && owner.name().endsWith(hash)) {
            return new WorkloadName(
                    "Deployment",
                    namespace,
                    owner.name().substring(0, owner.name().length() - hash.length()));
        }
        return new WorkloadName(owner.kind(), namespace, owner.name());
    }

    /** Its pods belong to their Nodes, and go nowhere else: they are a DaemonSet's, or static. */
    public boolean isPerNode() {
        return kind.equals("DaemonSet") || kind.equals("Node");
    }

    public boolean hasController() {
        return !kind.equals("Pod");
    }

    @Override
    public String toString() {
        return kind + " " + namespace + "/" + name;
    }
}
