package io.zonewarden.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** CRDs that accept any fields, for providers' kinds and for when the real ones are not at hand. */
public final class SmallCrds {
    public static final String INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";

    private SmallCrds() {}

    public static List<ObjectNode> clusterApi(ApiVersion version) {
        return Stream.concat(
                        Stream.of("Cluster", "Machine", "MachineSet", "MachineDeployment", "MachinePool")
                                .map(kind -> crd(ApiVersion.GROUP, version.version(), kind)),
                        Stream.of(crd(INFRASTRUCTURE, version.version(), "DockerCluster")))
                .toList();
    }

    public static ObjectNode crd(String group, String version, String kind) {
        return Yaml.yaml("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata:
                  name: %4$s.%1$s
                  labels: {cluster.x-k8s.io/%2$s: %2$s}
                spec:
                  group: %1$s
                  scope: Namespaced
                  names: {kind: %3$s, plural: %4$s}
                  versions:
                    - name: %2$s
                      served: true
                      storage: true
                      subresources:
                        status: {}
                        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
                      schema:
                        openAPIV3Schema:
                          type: object
                          properties:
                            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                            status:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              properties:
                                conditions:
                                  type: array
                                  x-kubernetes-list-type: map
                                  x-kubernetes-list-map-keys: [type]
                                  items:
                                    type: object
                                    required: [type]
                                    x-kubernetes-preserve-unknown-fields: true
                                    properties: {type: {type: string}}
                """, group, version, kind, kind.toLowerCase(Locale.ROOT) + "s");
    }
}
