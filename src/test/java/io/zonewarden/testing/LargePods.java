package io.zonewarden.testing;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Pods whose patches, messages or trees are many times their size. */
public final class LargePods {
    private LargePods() {}

    public static ObjectNode withContainers(String namespace, int count) {
        ObjectNode pod = Yaml.yaml("{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: %s}}", namespace);
        ArrayNode containers = pod.withArray("/spec/containers");
        for (int i = 0; i < count; i++) {
            containers.addObject().put("name", "c" + i).put("image", "i");
        }
        return pod;
    }

    /** One container, and so many empty objects in the list at this pointer. */
    public static ObjectNode withEmptyObjects(String namespace, String pointer, int count) {
        ObjectNode pod = withContainers(namespace, 1);
        ArrayNode list = pod.withArray(pointer);
        ObjectNode empty = list.objectNode();
        for (int i = 0; i < count; i++) {
            list.add(empty);
        }
        return pod;
    }

    public static ObjectNode inDeployment(ObjectNode pod) {
        ObjectNode deployment = Yaml.yaml("{apiVersion: apps/v1, kind: Deployment}");
        deployment.set("metadata", pod.path("metadata"));
        deployment.withObject("/spec/template").set("spec", pod.path("spec"));
        return deployment;
    }
}
