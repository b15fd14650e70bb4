package io.zonewarden.scenarios;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.platform.json.Json;
import io.zonewarden.testing.Capi;
import io.zonewarden.testing.Subprocess;
import io.zonewarden.testing.Yaml;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A Cluster to create. Unless told otherwise it has the zones a, b and c, one control plane Machine, three workers in
 * the MachineDeployment NAME-md, and no health check or policy. Its templates all have the Cluster's name.
 */
final class ClusterBuilder {
    private static final Path CLUSTER_CLASS = Path.of("src/test/resources/scenarios/cluster-class.yaml");

    private final Scenario scenario;
    private final String name;
    private List<String> zones = List.of("a", "b", "c");
    private int workers = 3;
    private int controlPlane = 1;
    private Map<String, String> healthCheck = Map.of();
    private String policy = "";
    private boolean fromClass;
    private Consumer<ObjectNode> edits = object -> {};

    ClusterBuilder(Scenario scenario, String name) {
        this.scenario = scenario;
        this.name = name;
    }

    ClusterBuilder zones(String... letters) {
        zones = List.of(letters);
        return this;
    }

    /** With 0 there is no MachineDeployment, unless the Cluster comes from a class. */
    ClusterBuilder workers(int count) {
        workers = count;
        return this;
    }

    ClusterBuilder controlPlane(int count) {
        controlPlane = count;
        return this;
    }

    /** Adds a MachineHealthCheck for NAME-md. Cluster API refuses a start-up timeout below 30 seconds. */
    ClusterBuilder healthCheck(Duration unhealthyTimeout, Duration startupTimeout) {
        healthCheck = Map.of(
                "UNHEALTHY_TIMEOUT", String.valueOf(unhealthyTimeout.toSeconds()),
                "STARTUP_TIMEOUT", String.valueOf(startupTimeout.toSeconds()));
        return this;
    }

    /** The spec of a PlacementPolicy that exists before any Machine does. */
    ClusterBuilder policy(String spec) {
        policy = spec;
        return this;
    }

    ClusterBuilder fromClusterClass() {
        fromClass = true;
        return this;
    }

    /** Changes the object of this kind before it is created. */
    ClusterBuilder edit(String kind, Consumer<ObjectNode> edit) {
        edits = edits.andThen(object -> {
            if (Json.text(object, "kind").equals(kind)) {
                edit.accept(object);
            }
        });
        return this;
    }

    /** Creates all the objects at once, as a user would, and does not wait for Machines. */
    WorkloadCluster create() {
        WorkloadCluster cluster = scenario.watch(name, zones);
        if (!policy.isEmpty()) {
            cluster.policy(policy);
        }
        for (ObjectNode object : fromClass ? classObjects() : plainObjects()) {
            object.withObject("/metadata").put("namespace", scenario.namespace);
            edits.accept(object);
            Capi.create(scenario.api(), object);
        }
        return cluster;
    }

    private List<ObjectNode> plainObjects() {
        List<String> command = Rig.command("cluster", name, "--workers=" + workers, "--control-plane=" + controlPlane);
        List<ObjectNode> objects =
                objects(Subprocess.run(command, healthCheck, "").orThrow());
        objects.removeIf(object -> is("MachineHealthCheck", object) && healthCheck.isEmpty());
        objects.removeIf(object -> is("MachineDeployment", object) && workers == 0);
        objects.stream()
                .filter(object -> is("DevCluster", object))
                .forEach(object -> object.withObject("/metadata/annotations").put("rig/zones", zoneNames()));
        return objects;
    }

    private List<ObjectNode> classObjects() {
        List<ObjectNode> objects = new ArrayList<>();
        for (ObjectNode object : plainObjects()) {
            if (is("MachineHealthCheck", object)) {
                object.withObject("/spec/selector")
                        .putObject("matchLabels")
                        .put("cluster.x-k8s.io/deployment-name", name + "-md");
            }
            if (is("MachineHealthCheck", object) || Json.text(object, "kind").endsWith("Template")) {
                objects.add(object);
            }
        }
        try {
            objects.addAll(objects(Files.readString(CLUSTER_CLASS)
                    .replace("${name}", name)
                    .replace("${zones}", zoneNames())
                    .replace("${controlPlane}", String.valueOf(controlPlane))
                    .replace("${workers}", String.valueOf(workers))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return objects;
    }

    private String zoneNames() {
        return zones.stream().map(scenario::zone).collect(Collectors.joining(","));
    }

    private static List<ObjectNode> objects(String manifests) {
        return Yaml.documents(manifests).stream()
                .map(ObjectNode.class::cast)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static boolean is(String kind, JsonNode object) {
        return Json.text(object, "kind").equals(kind);
    }
}
