package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.ListedPolicies;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Loads Clusters from objects that come in any order, from files or from lists. */
public final class Dump {
    private final ClusterRecords records = new ClusterRecords();
    private final Map<Key, Cluster> clusters = new TreeMap<>();
    private final ListedPolicies policies = new ListedPolicies();
    private final Map<Key, Map<Key, Machine>> machines = new HashMap<>();
    private final Map<Key, Map<Key, MachineDeployment>> deployments = new HashMap<>();
    private final Map<Key, Map<Key, MachineSet>> sets = new HashMap<>();
    private final DumpedControlPlanes controlPlanes = new DumpedControlPlanes();
    private final Consumer<String> warnings;

    public Dump(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** Objects of other kinds are passed over. */
    public void add(JsonNode object, String defaultNamespace) {
        if (Json.text(object, "kind").equals("ConfigMap")) {
            addRecord(object);
        } else if (Json.text(object, "kind").equals("Namespace")) {
            policies.addNamespace(object);
        }
        String apiVersion = Json.text(object, "apiVersion");
        if (!apiVersion.startsWith(ApiVersion.GROUP + "/")
                && !DumpedControlPlanes.isControlPlane(object)
                && !apiVersion.equals(PlacementPolicy.RESOURCE.apiVersion())) {
            return;
        }
        if (Key.of(object).namespace().isEmpty() && object.path("metadata") instanceof ObjectNode metadata) {
            metadata.put("namespace", defaultNamespace);
        }
        try {
            add(Key.of(object), Json.text(object, "kind"), object);
        } catch (IllegalArgumentException e) {
            warnings.accept("leaving out " + Json.text(object, "kind") + " " + Key.of(object) + ": " + e.getMessage());
        }
    }

    /** Sorted by namespace and name. */
    public List<ClusterState> states(Mode defaultMode, Instant now) {
        if (!missingNamespaces().isEmpty()) {
            warnings.accept("a FleetPolicy selects namespaces by label, and these are taken to have none, as they were"
                    + " not read: " + Text.list(missingNamespaces()));
        }
        List<ClusterState> states = new ArrayList<>();
        clusters.forEach((key, cluster) -> states.add(new ClusterState(
                new ClusterContext(cluster, policies.resolve(cluster, now), defaultMode, records.of(key), now),
                membersOf(key, machines),
                membersOf(key, sets),
                membersOf(key, deployments),
                controlPlanes.of(key))));
        return states;
    }

    /** Those of the Clusters whose labels a FleetPolicy needs. */
    List<String> missingNamespaces() {
        return clusters.keySet().stream()
                .map(Key::namespace)
                .distinct()
                .filter(policies::lacks)
                .toList();
    }

    void addNamespace(JsonNode namespace) {
        policies.addNamespace(namespace);
    }

    void addRecord(JsonNode configMap) {
        records.set(configMap, true);
    }

    private void add(Key key, String kind, JsonNode object) {
        controlPlanes.add(object);
        switch (kind) {
            case "Cluster" -> clusters.put(key, Cluster.of(object));
            case "PlacementPolicy" -> policies.addPlacementPolicy(object);
            case FleetPolicy.KIND -> policies.addFleetPolicy(object);
            case "Machine" -> file(key, Machine.of(object), Machine::cluster, machines);
            case "MachineSet" -> file(key, MachineSet.of(object), MachineSet::cluster, sets);
            case "MachineDeployment" ->
                file(key, MachineDeployment.of(object), MachineDeployment::cluster, deployments);
            default -> {}
        }
    }

    private static <T> void file(Key key, T member, Function<T, Key> clusterOf, Map<Key, Map<Key, T>> byCluster) {
        byCluster
                .computeIfAbsent(clusterOf.apply(member), absent -> new TreeMap<>())
                .put(key, member);
    }

    private static <T> List<T> membersOf(Key cluster, Map<Key, Map<Key, T>> byCluster) {
        return List.copyOf(byCluster.getOrDefault(cluster, Map.of()).values());
    }
}
