package io.zonewarden.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.ApiVersion;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.health.BackOff;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.PlacementPolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Cluster API objects read once, from an API server or from files, and sorted by Cluster. */
final class Snapshot {
    /** One Cluster and all that belongs to it. */
    record Entry(Terms terms, List<Machine> machines, List<MachineSet> sets, List<MachineDeployment> deployments) {
        Key key() {
            return terms.cluster().key();
        }
    }

    private final Map<Key, Cluster> clusters = new TreeMap<>();
    private final Map<Key, PlacementPolicy> policies = new HashMap<>();
    private final Map<Key, Map<Key, Machine>> machines = new HashMap<>();
    private final Map<Key, Map<Key, MachineDeployment>> deployments = new HashMap<>();
    private final Map<Key, Map<Key, MachineSet>> sets = new HashMap<>();
    private final Consumer<String> warnings;

    Snapshot(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    /** Objects of other kinds are passed over. */
    void add(JsonNode object, String defaultNamespace) {
        String apiVersion = Json.text(object, "apiVersion");
        if (!apiVersion.startsWith(ApiVersion.GROUP + "/")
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

    List<Entry> entries(Function<Cluster, List<BackOff>> backOffs) {
        List<Entry> entries = new ArrayList<>();
        clusters.forEach((key, cluster) -> entries.add(new Entry(
                new Terms(cluster, policies.getOrDefault(key, PlacementPolicy.NONE), backOffs.apply(cluster)),
                membersOf(key, machines),
                membersOf(key, sets),
                membersOf(key, deployments))));
        return entries;
    }

    private void add(Key key, String kind, JsonNode object) {
        switch (kind) {
            case "Cluster" -> clusters.put(key, Cluster.of(object));
            case "PlacementPolicy" -> policies.put(key, PlacementPolicy.of(object));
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
