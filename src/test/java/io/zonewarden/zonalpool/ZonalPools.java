package io.zonewarden.zonalpool;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.testing.Capi;
import java.util.Optional;

/** ZonalPools and children for tests. */
final class ZonalPools {

    private ZonalPools() {}

    /** @param spec YAML fields of the spec, beside the template */
    static ObjectNode ofDeployments(String name, String spec) {
        return pool(name, spec, yaml("""
                apiVersion: apps/v1
                kind: Deployment
                spec:
                  template:
                    spec:
                      containers: [{name: app, image: "app:1", resources: {requests: {cpu: "0.5"}}}]
                """));
    }

    static ObjectNode ofMachines(String name, String spec) {
        return ofMachines(Capi.LATEST, name, spec);
    }

    static ObjectNode ofMachines(Capi capi, String name, String spec) {
        ObjectNode template = capi.scalable("MachineDeployment", new Key("", ""), name, 0);
        template.remove("metadata");
        template.withObject("/spec").retain("template");
        template.withObject("/spec/template/spec").remove("clusterName");
        return pool(name, spec, template);
    }

    static PoolDomain open(String domain) {
        return new PoolDomain(domain, domain, 1, PoolDomain.State.OPEN, PoolDomain.Memory.NONE);
    }

    /** Of a new child in an open domain. */
    static ObjectNode manifest(ZonalPool pool, String domain, int replicas) {
        return ChildManifest.of(pool, open(domain), Optional.empty(), replicas);
    }

    private static ObjectNode pool(String name, String spec, JsonNode template) {
        ObjectNode pool = yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: ZonalPool, metadata: {name: %s}, spec: {%s}}", name, spec);
        pool.withObject("/spec").set("template", template);
        return pool;
    }

    /** The status of a child whose controller has caught up. */
    static ObjectNode status(JsonNode child) {
        int replicas = new Child(child).desired();
        return Json.object()
                .put("observedGeneration", new Child(child).generation())
                .put("replicas", replicas)
                .put(
                        Json.text(child, "apiVersion").endsWith("v1beta2") ? "upToDateReplicas" : "updatedReplicas",
                        replicas)
                .put("readyReplicas", replicas)
                .put("availableReplicas", replicas);
    }
}
