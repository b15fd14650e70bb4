package io.zonewarden.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.Condition;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import io.zonewarden.platform.kube.Threads;
import io.zonewarden.resilience.workloads.Taint;
import io.zonewarden.resilience.workloads.WorkloadNode;
import io.zonewarden.testing.ApiServer;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Etcd;
import io.zonewarden.testing.StandInWorkloads;
import io.zonewarden.testing.Subprocess;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Cluster whose workload cluster has Kubernetes' own scheduler and controllers, with a fifth of their timeouts. A Node has four CPUs. */
final class LiveCluster {
    final WorkloadCluster machines;
    final KubeApi api;
    private final Subprocess process;
    private final ApiServer server;

    /** @param script of the rig, which takes these options */
    LiveCluster(Scenario scenario, String script, String name, int workers, String... options) throws IOException {
        ApiServer management = scenario.server();
        List<String> zones = List.of("a", "b", "c");
        List<String> command = Rig.liveCommand(
                script,
                management.directory().toString(),
                name,
                "--namespace=" + scenario.namespace,
                "--workers=" + workers,
                "--zones=" + zones.stream().map(scenario::zone).collect(Collectors.joining(",")));
        command.addAll(List.of(options));
        machines = scenario.watch(name, zones);
        process = new Subprocess(
                command,
                Map.of(
                        "GOGC",
                        "400",
                        "KUBEBUILDER_ASSETS",
                        management.directory().resolveSibling("bin").toString()),
                management.directory().resolve(name + "-live.log"));
        scenario.atTheEnd(() -> close(scenario));
        Scenario.await(() -> {
            process.requireAlive();
            assertThat(process.log()).contains("ready:");
        });
        JsonNode kubeconfig = Json.parse(Files.readString(management.directory().resolve(name + ".kubeconfig")));
        server = new ApiServer(
                ApiServer.newDirectory(name),
                Json.text(kubeconfig.at("/clusters/0/cluster/server")),
                management.certificate(),
                management.adminToken());
        api = server.api();
        Scenario.await(() -> assertThat(machines.workers()).hasSize(workers).allMatch(SeenMachine::isReady));
    }

    String name() {
        return machines.key().name();
    }

    /** Creates them one after the other, each once the last is whole, so that each is spread as it asks. */
    LiveCluster run(List<ObjectNode> objects) {
        for (ObjectNode object : objects) {
            Capi.create(api, object);
            if (object.path("spec").has("replicas")) {
                expectServing(Key.of(object).name(), object.at("/spec/replicas").asInt());
            }
        }
        return this;
    }

    LiveCluster run(ObjectNode... objects) {
        return run(List.of(objects));
    }

    /** Its pods that are Ready and not being deleted. */
    List<JsonNode> serving(String app) {
        return api.list(Resource.PODS, Selection.in("default").withLabels("app=" + app), pod -> pod).stream()
                .filter(LiveCluster::serves)
                .toList();
    }

    void expectServing(String app, int pods) {
        Scenario.await(() ->
                assertThat(serving(app).size()).as("pods of %s that serve", app).isEqualTo(pods));
    }

    /** The zone of each of its serving pods, by their Machines. */
    List<String> zonesOf(String app) {
        Map<String, String> zones =
                machines.machines().stream().collect(Collectors.toMap(SeenMachine::name, SeenMachine::zone));
        return serving(app).stream()
                .map(pod -> zones.getOrDefault(Json.text(pod.at("/spec/nodeName")), ""))
                .toList();
    }

    /** The fewest of its pods that serve at any moment from now on. */
    IntSupplier lowest(String app) {
        Set<String> serving = ConcurrentHashMap.newKeySet();
        Selection pods = Selection.in("default").withLabels("app=" + app);
        String from = api.forEach(Resource.PODS, pods, pod -> {
            if (serves(pod)) {
                serving.add(Key.of(pod).name());
            }
        });
        AtomicInteger lowest = new AtomicInteger(serving.size());
        Duration length = Duration.ofHours(1);
        CompletableFuture<Void> watch = CompletableFuture.runAsync(
                () -> api.within(length).watch(Resource.PODS, pods, from, length, event -> {
                    JsonNode pod = event.path("object");
                    if (serves(pod) && !Json.text(event, "type").equals("DELETED")) {
                        serving.add(Key.of(pod).name());
                    } else {
                        serving.remove(Key.of(pod).name());
                    }
                    lowest.accumulateAndGet(serving.size(), Math::min);
                }),
                work -> Threads.daemons("pods").newThread(work).start());
        return () -> {
            assertThat(watch).as("the watch of pods").isNotDone();
            return lowest.get();
        };
    }

    /** From the last Node that became Ready to the last of its pods that did. */
    long secondsFromLastNodeToLastPod(String app) {
        Instant room = nodes().stream()
                .map(node -> node.status().since())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        Instant whole = serving(app).stream()
                .map(pod -> Condition.find(pod, "Ready").orElseThrow().since())
                .max(Comparator.naturalOrder())
                .orElseThrow();
        return Duration.between(room, whole).toSeconds();
    }

    List<WorkloadNode> nodes() {
        return api.list(Resource.NODES, Selection.ALL, node -> WorkloadNode.of(node, List.of()));
    }

    /** Through etcd, as the API server lets nobody change when an object was created. */
    void backdateNodes(Duration age) {
        String flag = "--etcd-servers=";
        String url = ProcessHandle.of(process.pid())
                .orElseThrow()
                .descendants()
                .flatMap(child -> child.info().arguments().stream().flatMap(Stream::of))
                .filter(argument -> argument.startsWith(flag))
                .findFirst()
                .orElseThrow()
                .substring(flag.length());
        List<ObjectNode> nodes = api.list(Resource.NODES, Selection.ALL, node -> {
            ObjectNode old = node.<ObjectNode>deepCopy().put("apiVersion", "v1").put("kind", "Node");
            old.withObject("/metadata")
                    .put(
                            "creationTimestamp",
                            Instant.now()
                                    .minus(age)
                                    .truncatedTo(ChronoUnit.SECONDS)
                                    .toString())
                    .remove("resourceVersion");
            return old;
        });
        new Etcd(url).put("/" + machines.key().namespace() + "-" + name() + "/minions", nodes);
    }

    String kubectl(String... arguments) {
        return server.kubectl(arguments);
    }

    /** No mark of ours is left, on a Node or on a Machine. */
    void expectClean() {
        Scenario.await(() -> assertThat(nodes()).allSatisfy(node -> {
            assertThat(node.labels())
                    .containsKeys(StandInWorkloads.ZONE, WorkloadNode.HOSTNAME)
                    .doesNotContainKey("node.kubernetes.io/exclude-from-external-load-balancers");
            assertThat(node.changes().isEmpty() && !node.unschedulable() && !node.hasTaint(Taint.OUT_OF_SERVICE))
                    .as("%s", node)
                    .isTrue();
        }));
        OutageScenario.expectClean(machines);
    }

    private void close(Scenario scenario) throws Exception {
        if (server != null) {
            server.close();
        }
        // Without its provider they would never go, and the controllers would spend the rest of the run on them.
        try {
            Scenario.await(() -> assertThat(
                            scenario.kubectl("get", "machines", "-l", Names.CLUSTER_NAME + "=" + name(), "-o", "name"))
                    .isEmpty());
        } finally {
            process.terminate();
        }
        process.awaitExit();
    }

    private static boolean serves(JsonNode pod) {
        return Condition.is(pod, "Ready", "True") && !pod.path("metadata").has("deletionTimestamp");
    }
}
