package io.zonewarden.bench;

import static io.zonewarden.bench.Samples.number;
import static io.zonewarden.testing.Eventually.eventually;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.records.WorkloadImpact;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.resilience.workloads.Destination;
import io.zonewarden.resilience.workloads.KubeconfigSecrets;
import io.zonewarden.resilience.workloads.Pod;
import io.zonewarden.resilience.workloads.Rescheduler;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.resilience.workloads.WorkloadSnapshot;
import io.zonewarden.testing.Apps;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Etcd;
import io.zonewarden.testing.Machines;
import io.zonewarden.testing.PoolObjects;
import io.zonewarden.testing.Service;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/** The first pass over a workload cluster of 500 Nodes and 15,000 pods, a third of them dead. It is its own management cluster. */
record LargeWorkloadCluster(Bench bench) {
    private static final int NODES = 500;

    private static final int APPS = 1_000;
    private static final int REPLICAS = 15;

    void run() throws IOException, InterruptedException {
        KubeApi api = bench.plane.api();
        fill();
        survey();
        for (int index = 1; index < NODES; index += 3) {
            api.mergePatch(
                    Resource.NODES.at(Key.clusterScoped("n" + index), "status"),
                    yaml(
                            "{status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: '2026-01-01T00:00:00Z'}]}}"));
        }
        Samples.header("Leader", "First pass, s", "Pods removed in it", "Live heap of its look and plan, MB");
        long megabytes = heapOfALook(api);

        Service service = bench.installation
                .launch(Bench.builds().get(Bench.JVM), Map.of())
                .awaitReady();
        PoolObjects prod = new PoolObjects(Capi.LATEST, "prod", "{outage: {action: Hold, after: 1s}}", "aabbcc");
        prod.machines.subList(2, 4).forEach(PoolObjects::silence);
        eventually(() -> assertThat(service.metric("zonewarden_leader")).isEqualTo(1));
        prod.create(api);
        Instant began = Instant.now();
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .until(() -> api.list(Outage.RESOURCE, Selection.ALL, OutageFormat::read).stream()
                        .anyMatch(outage -> outage.status()
                                .workloads()
                                .filter(WorkloadImpact::lookedAfter)
                                .isPresent()));
        double seconds = Duration.between(began, Instant.now()).toMillis() / 1e3;
        service.close();
        long removed = api
                .list(
                        Resource.PODS,
                        Selection.ALL.onlyMetadata(),
                        pod -> pod.path("metadata").has("deletionTimestamp"))
                .stream()
                .filter(Boolean::booleanValue)
                .count();
        assertThat(removed).as("pods removed").isPositive();
        Samples.row(Bench.JVM, number(1, seconds), number(0, removed), number(0, megabytes));
    }

    private void survey() throws IOException, InterruptedException {
        Capi.create(bench.plane.api(), Capi.LATEST.cluster(new Key("default", "surveyed"), "a", "b", "c"));
        Samples.header("Survey", "Wall s", "CPU s");
        new SurveySpeed(bench)
                .measure("15,000 pods", "surveyed --workloads", "1 of 1 Cluster at risk from the loss of one domain.");
    }

    /** Half of the applications have a hard spread. */
    private void fill() {
        KubeApi api = bench.plane.api();
        for (String name : List.of("prod-kubeconfig", "surveyed-kubeconfig")) {
            bench.plane.kubectl("create", "secret", "generic", name, "--from-file=value=" + bench.plane.kubeconfig());
        }
        Machines.inParallel(NODES, 8, index -> Capi.create(api, yaml("""
                apiVersion: v1
                kind: Node
                metadata: {name: n%1$d, labels: {kubernetes.io/hostname: n%1$d, topology.kubernetes.io/zone: %2$s}}
                status:
                  allocatable: {cpu: "64", memory: 256Gi, pods: "110"}
                  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:00Z"}]
                """, index, "abc".charAt(index % 3))));
        // The API server taints each new Node, and no controller runs here to take that off.
        Machines.inParallel(
                NODES,
                8,
                index -> api.mergePatch(
                        Resource.NODES.at(Key.clusterScoped("n" + index)), yaml("{spec: {taints: []}}")));
        Etcd etcd = new Etcd(bench.plane.etcdUrl());
        Machines.inParallel(APPS, 4, index -> {
            ObjectNode app = Apps.deployment("app-" + index, REPLICAS);
            JsonNode stored =
                    api.create(Resource.DEPLOYMENTS, index % 2 == 0 ? Apps.hardSpread(app) : Apps.softSpread(app));
            etcd.put(
                    "/registry/pods",
                    IntStream.range(0, REPLICAS)
                            .mapToObj(replica -> pod(stored, replica, (index * REPLICAS + replica) % NODES))
                            .toList());
        });
        // A write stores each as protobuf, as in any real cluster.
        List<Key> pods = api.list(Resource.PODS, Selection.ALL.onlyMetadata(), Key::of);
        Machines.inParallel(
                pods.size(),
                4,
                index -> api.mergePatch(
                        Resource.PODS.at(pods.get(index), "status"), yaml("{status: {podIP: 10.0.0.1}}")));
    }

    /** About 5 kB of JSON, as a real one is. */
    private static ObjectNode pod(JsonNode deployment, int replica, int node) {
        String app = Key.of(deployment).name();
        ObjectNode pod = deployment
                .at("/spec/template")
                .<ObjectNode>deepCopy()
                .put("apiVersion", "v1")
                .put("kind", "Pod");
        ObjectNode metadata = pod.withObject("/metadata")
                .put("namespace", "default")
                .put("name", app + "-7d9c5-" + replica)
                .put("uid", UUID.randomUUID().toString())
                .put("creationTimestamp", "2025-01-01T00:00:00Z");
        metadata.withObjectProperty("labels").put("pod-template-hash", "7d9c5");
        metadata.set("managedFields", deployment.at("/metadata/managedFields"));
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", "apps/v1")
                .put("kind", "ReplicaSet")
                .put("name", app + "-7d9c5")
                .put("uid", app)
                .put("controller", true);
        pod.withObject("/spec").put("nodeName", "n" + node);
        IntStream.range(0, 40)
                .forEach(i -> pod.withArray("/spec/containers/0/env")
                        .addObject()
                        .put("name", "SETTING_" + i)
                        .put("value", "the value of a setting of the usual length"));
        pod.putObject("status")
                .put("phase", "Running")
                .putArray("conditions")
                .addObject()
                .put("type", "Ready")
                .put("status", "True");
        return pod;
    }

    private static long heapOfALook(KubeApi api) {
        long before = liveHeap();
        WorkloadSnapshot snapshot = new KubeconfigSecrets(api, new Environment(Map.of()))
                .visit(new Key("default", "prod"), workload -> WorkloadSnapshot.read(workload, List.of("a", "b", "c")));
        Rescheduler rescheduler = new Rescheduler(snapshot, List.of(), new Rescheduler.Terms() {
            @Override
            public boolean isClosed(WorkloadNode node) {
                return false;
            }

            @Override
            public boolean mayLose(WorkloadNode node, String label) {
                return node.isDead();
            }
        });
        Map<Pod, Destination> plan = rescheduler.placeAll(snapshot.workloads().stream()
                .flatMap(workload -> workload.pods().stream())
                .filter(pod -> !snapshot.serves(pod))
                .toList());
        long grown = liveHeap() - before;
        java.lang.ref.Reference.reachabilityFence(List.of(rescheduler, plan));
        return grown >> 20;
    }

    private static long liveHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
