package io.zonewarden.bench;

import static io.zonewarden.testing.Yaml.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Etcd;
import io.zonewarden.testing.Machines;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Clusters of 20 running workers over the domains a, b and c, whose policies say Replace. */
final class StoredFleet {
    static final int WORKERS = 20;
    private static final int CLUSTERS_IN_A_NAMESPACE = 20;

    private StoredFleet() {}

    /** @param created hears of each Cluster's workers, on several threads */
    static void create(Bench bench, int clusters, Duration after, BiConsumer<Key, List<ObjectNode>> created) {
        KubeApi api = bench.plane.api();
        Etcd etcd = new Etcd(bench.plane.etcdUrl());
        for (int first = 0; first < clusters; first += CLUSTERS_IN_A_NAMESPACE) {
            api.create(
                    Resource.NAMESPACES,
                    yaml(
                            "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}",
                            cluster(first).namespace()));
        }
        JsonNode sample = sample(api);
        Machines.inParallel(clusters, 8, index -> {
            List<ObjectNode> workers = workers(sample, cluster(index), createPool(api, cluster(index), after));
            etcd.put(workers);
            created.accept(cluster(index), workers);
        });
    }

    private static Key cluster(int index) {
        return new Key("fleet-" + index / CLUSTERS_IN_A_NAMESPACE, "cluster-" + index);
    }

    /** Returns the UID of its MachineSet. */
    private static String createPool(KubeApi api, Key cluster, Duration after) {
        Capi capi = Capi.LATEST;
        Capi.create(api, capi.cluster(cluster, "a", "b", "c"));
        Capi.create(api, yaml("""
                {apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {namespace: %s, name: %s},
                 spec: {outage: {action: Replace, after: %ss}}}""", cluster.namespace(), cluster.name(), after.toSeconds()));
        String name = cluster.name();
        JsonNode status = yaml("{observedGeneration: 1, availableReplicas: %s}", WORKERS);
        JsonNode deployment = Capi.create(
                api, capi.scalable("MachineDeployment", cluster, name, WORKERS).set("status", status));
        ObjectNode set = capi.ownedBy(
                "MachineDeployment", name, uid(deployment), capi.scalable("MachineSet", cluster, name, WORKERS));
        set.withObject("/spec/template/spec/infrastructureRef").put("kind", "BenchMachineTemplate");
        return uid(Capi.create(api, set.set("status", status)));
    }

    /** A running worker as the API server stores it, with its managedFields. */
    private static JsonNode sample(KubeApi api) {
        Key cluster = new Key("default", "sample");
        ObjectNode worker = Capi.LATEST.ownedBy(
                "MachineSet", "sample", "set-uid", Capi.in("a", Capi.LATEST.worker(cluster, "sample-index", "sample")));
        worker.withObject("/metadata/labels").put("machine-template-hash", "7d9c5");
        worker.withObject("/spec").put("providerID", "aws:///zone/i-sample-index");
        JsonNode stored = Capi.create(
                api, worker.set("status", status(worker, "True", Instant.now().minus(Duration.ofHours(1)))));
        api.delete(Capi.LATEST.resource("machines").at(Key.of(stored)), uid(stored), "");
        return stored;
    }

    private static List<ObjectNode> workers(JsonNode sample, Key cluster, String setUid) {
        List<ObjectNode> workers = new ArrayList<>();
        for (int i = 0; i < WORKERS; i++) {
            String zone = List.of("a", "b", "c").get(i % 3);
            ObjectNode worker = (ObjectNode) Json.parse(sample.toString()
                    .replace("sample-index", cluster.name() + "-" + i)
                    .replace("sample", cluster.name())
                    .replace("set-uid", setUid)
                    .replace("/zone/", "/" + zone + "/"));
            worker.withObject("/metadata")
                    .put("namespace", cluster.namespace())
                    .put("uid", UUID.randomUUID().toString())
                    .remove("resourceVersion");
            workers.add(Capi.in(zone, worker));
        }
        return workers;
    }

    static JsonNode status(JsonNode machine, String ready, Instant since) {
        return yaml("""
                {phase: Running, nodeRef: {name: %s}, conditions: [
                  {type: NodeReady, status: '%s', reason: Reported, message: '', lastTransitionTime: '%s'}]}""", Key.of(machine).name(), ready, since.truncatedTo(ChronoUnit.SECONDS));
    }

    private static String uid(JsonNode object) {
        return Json.text(object.path("metadata"), "uid");
    }
}
