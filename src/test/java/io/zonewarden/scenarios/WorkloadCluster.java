package io.zonewarden.scenarios;

import static io.zonewarden.scenarios.Scenario.await;
import static io.zonewarden.testing.Yaml.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.testing.Capi;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A Cluster on the rig: what a user does to it, and what became of its Machines. A spread reads "3/0/2". */
final class WorkloadCluster {
    private static final Resource CLUSTERS = Capi.LATEST.resource("clusters");
    private static final Resource DEPLOYMENTS = Capi.LATEST.resource("machinedeployments");

    private final Scenario scenario;
    private final Key key;
    private final List<String> zones;
    private final MachineWatch watch;

    WorkloadCluster(Scenario scenario, String name, List<String> zones, KubernetesClient client) {
        this.scenario = scenario;
        this.key = new Key(scenario.namespace, name);
        this.zones = zones;
        this.watch = new MachineWatch(client, key);
    }

    Key key() {
        return key;
    }

    /** The name of the MachineDeployment that it was created with. */
    String pool() {
        return key.name() + "-md";
    }

    JsonNode get() {
        return scenario.api().get(CLUSTERS.at(key)).orElseThrow();
    }

    /** Sets its PlacementPolicy's spec, in place of the last one given. Zones are written $a, $b and so on. */
    void policy(String spec) {
        ObjectNode policy = yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: PlacementPolicy, metadata: {name: %s}, spec: %s}",
                key.name(), scenario.expand(spec));
        scenario.api().apply(Capi.resourceOf(policy).at(key), "scenario", policy);
    }

    /** Applies a ZonalPool of Machines from this Cluster's templates, with these further fields in its spec. */
    void createPool(String name, String spec) {
        createPool(name, spec, yaml("""
                apiVersion: cluster.x-k8s.io/v1beta2
                kind: MachineDeployment
                spec:
                  template:
                    spec:
                      version: v1.34.0
                      bootstrap:
                        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: %1$s}
                      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachineTemplate, name: %1$s}
                """, key.name()));
    }

    void createPool(String name, String spec, JsonNode template) {
        ObjectNode pool = yaml(
                "{apiVersion: zonewarden.io/v1alpha1, kind: ZonalPool, metadata: {name: %s}, spec: {%s}}", name, spec);
        pool.withObject("/spec").put("clusterName", key.name()).set("template", template);
        scenario.apply(pool.toString());
    }

    /** Scales the pool, through the topology if the Cluster has one. */
    void scale(int replicas) {
        if (get().path("spec").has("topology")) {
            String patch =
                    "[{\"op\": \"add\", \"path\": \"/spec/topology/workers/machineDeployments/0/replicas\", \"value\": %d}]";
            scenario.kubectl("patch", "cluster", key.name(), "--type=json", "-p", patch.formatted(replicas));
        } else {
            patchPool("{spec: {replicas: " + replicas + "}}");
        }
    }

    /** Starts to replace every Machine of the pool. */
    void rollOut() {
        patchPool("{spec: {rollout: {after: '" + Instant.now().truncatedTo(ChronoUnit.SECONDS) + "'}}}");
    }

    /** A merge patch, in YAML, of its MachineDeployment. */
    void patchPool(String patch) {
        scenario.api().mergePatch(DEPLOYMENTS.at(key.sibling(pool())), yaml(scenario.expand(patch)));
    }

    /** All its Machines by name, those of the control plane and those being deleted too. */
    List<SeenMachine> machines() {
        return watch.all();
    }

    List<SeenMachine> workers() {
        return machines().stream().filter(SeenMachine::isWorker).toList();
    }

    List<String> workerNames() {
        return workers().stream().map(SeenMachine::name).toList();
    }

    /** Of the workers that are not being deleted. */
    List<String> stayingWorkerNames() {
        return workers().stream()
                .filter(worker -> !worker.isDeleting())
                .map(SeenMachine::name)
                .toList();
    }

    String readyWorkers() {
        return spread(machine -> machine.isWorker() && machine.isReady());
    }

    String spread(Predicate<SeenMachine> counted) {
        List<String> occupied =
                machines().stream().filter(counted).map(SeenMachine::zone).toList();
        return zones.stream()
                .map(scenario::zone)
                .map(zone ->
                        String.valueOf(occupied.stream().filter(zone::equals).count()))
                .collect(Collectors.joining("/"));
    }

    /** Waits for this spread of ready workers, whatever other workers there are. */
    WorkloadCluster expectReady(String spread) {
        await(() -> assertThat(readyWorkers()).as("ready workers").isEqualTo(spread));
        return this;
    }

    /** Waits for this spread of ready workers, with no other worker coming or going. */
    WorkloadCluster expectSettled(String spread) {
        await(() -> {
            assertThat(readyWorkers()).as("ready workers").isEqualTo(spread);
            assertThat(spread(SeenMachine::isWorker)).as("all workers").isEqualTo(spread);
        });
        return this;
    }

    /** The lowest number of ready workers at any moment from now on. */
    IntSupplier lowestReady() {
        return watch.lowest(machine -> machine.isWorker() && machine.isReady());
    }

    IntSupplier lowestMembers() {
        return watch.lowest(machine -> !machine.isWorker() && machine.isReady());
    }

    IntSupplier lowestReady(String pool) {
        return watch.lowest(machine -> machine.pool().equals(pool) && machine.isReady());
    }

    /** Deletes it, and waits until Cluster API has removed everything. */
    void delete() {
        startDeleting();
        await(() -> assertThat(scenario.api().get(CLUSTERS.at(key)).isEmpty())
                .as("%s is gone", key)
                .isTrue());
    }

    void close() {
        watch.close();
        startDeleting();
    }

    String describe() {
        return machines().stream()
                .map(machine -> "  " + machine + "\n")
                .collect(Collectors.joining("", "Machines of " + key + ":\n", ""));
    }

    private void startDeleting() {
        Optional<JsonNode> cluster = scenario.api().get(CLUSTERS.at(key));
        if (cluster.isPresent() && !cluster.get().path("metadata").has("deletionTimestamp")) {
            scenario.api().delete(CLUSTERS.at(key), Json.text(cluster.get().at("/metadata/uid")), "");
        }
    }
}
