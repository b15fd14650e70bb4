package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cluster.capi.ApiVersion;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.HealthCheck;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.ListedPolicies;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.text.Text;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Loads Clusters from objects that come in any order, from files or from lists. */
public final class Dump {
    private final Map<Key, Map<Key, ClusterRecord<?>>> records = new HashMap<>();
    private final Map<Key, Cluster> clusters = new TreeMap<>();
    private final ListedPolicies policies = new ListedPolicies();
    private final Map<Key, Map<Key, Machine>> machines = new HashMap<>();
    private final Map<Key, Map<Key, MachineDeployment>> deployments = new HashMap<>();
    private final Map<Key, Map<Key, MachineSet>> sets = new HashMap<>();
    private final Map<Key, Map<Key, HealthCheck>> healthChecks = new HashMap<>();
    private final Map<Key, Map<Key, Outage>> outages = new HashMap<>();
    private final DumpedControlPlanes controlPlanes = new DumpedControlPlanes();
    private final DumpedPools pools = new DumpedPools();
    private final Consumer<String> warnings;
    private Optional<Settings> published = Optional.empty();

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
                && !DumpedPools.isTemplate(object)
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

    /** The service's, if their ConfigMap was among the objects. */
    public Optional<Settings> settings() {
        return published;
    }

    /** The Clusters that Machines name and that are missing, each with the number of those Machines. */
    public Map<Key, Integer> missingClusters() {
        Map<Key, Integer> missing = new TreeMap<>();
        machines.forEach((cluster, its) -> missing.put(cluster, its.size()));
        missing.keySet().removeAll(clusters.keySet());
        return missing;
    }

    public boolean hasClusters() {
        return !clusters.isEmpty();
    }

    Set<Reference> templateKinds() {
        return pools.templateKinds();
    }

    /** Sorted by namespace and name. */
    public List<ClusterState> states(Settings settings, Instant now) {
        return contexts(settings, now).stream()
                .map(context ->
                        new ClusterState(context, objectsOf(context.cluster().key())))
                .toList();
    }

    List<ClusterContext> contexts(Settings settings, Instant now) {
        if (!missingNamespaces().isEmpty()) {
            warnings.accept("a FleetPolicy selects namespaces by label, and these are taken to have none, as they were"
                    + " not read: " + Text.list(missingNamespaces()));
        }
        return clusters.values().stream()
                .map(cluster -> new ClusterContext(
                        cluster,
                        policies.resolve(cluster, now),
                        settings,
                        new ClusterRecords(membersOf(cluster.key(), records), membersOf(cluster.key(), outages)),
                        now))
                .toList();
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
        ClusterRecords.read(configMap).ifPresent(record -> file(record.key(), record, ClusterRecord::cluster, records));
        published = Settings.publishedIn(configMap).or(() -> published);
    }

    private ClusterObjects objectsOf(Key key) {
        return new ClusterObjects(
                membersOf(key, deployments),
                membersOf(key, sets),
                membersOf(key, machines),
                List.of(),
                membersOf(key, healthChecks),
                controlPlanes.of(key),
                pools.of(key),
                true);
    }

    private void add(Key key, String kind, JsonNode object) {
        controlPlanes.add(object);
        pools.add(object);
        switch (kind) {
            case "Cluster" -> clusters.put(key, Cluster.of(object));
            case "PlacementPolicy" -> policies.addPlacementPolicy(object);
            case FleetPolicy.KIND -> policies.addFleetPolicy(object);
            case "Machine" -> file(key, Machine.of(object), Machine::cluster, machines);
            case "MachineSet" -> file(key, MachineSet.of(object), MachineSet::cluster, sets);
            case "MachineDeployment" ->
                file(key, MachineDeployment.of(object), MachineDeployment::cluster, deployments);
            case "MachineHealthCheck" -> file(key, HealthCheck.of(object), HealthCheck::cluster, healthChecks);
            case Outage.KIND -> file(key, OutageFormat.read(object), Outage::cluster, outages);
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
