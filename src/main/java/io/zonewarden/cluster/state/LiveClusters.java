package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineReader;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.Mode;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Loads Clusters from the API server, for decisions that a cache's lag would spoil and for commands.
 *
 * @param serviceNamespace where the records are; "" has {@link #readAll} leave them out
 */
public record LiveClusters(KubeApi api, String serviceNamespace, Mode defaultMode, Clock clock) {
    /** For a command, which takes the default mode from its user's own environment. */
    public static LiveClusters forCommand(KubeApi api, String serviceNamespace) {
        return new LiveClusters(api, serviceNamespace, Mode.defaultIn(Environment.system()), Clock.systemUTC());
    }

    /** The same loader, whose requests must all end within the given time from now. */
    public LiveClusters within(Duration total) {
        return new LiveClusters(api.within(total), serviceNamespace, defaultMode, clock);
    }

    /** Empty when the Cluster does not exist. The records are read first, so a write to one proves that nobody has acted since. */
    public Optional<ClusterState> read(Key key) {
        Map<String, JsonNode> records = new HashMap<>();
        ClusterRecords.KINDS.forEach(kind -> api.get(Resource.CONFIG_MAPS.at(kind.keyOf(serviceNamespace, key)))
                .ifPresent(configMap -> records.put(kind.name(), configMap)));
        return context(key, records).map(this::complete);
    }

    /** Reads the Cluster and its policy, and takes the records as given. */
    public Optional<ClusterContext> context(Key key, Map<String, JsonNode> records) {
        return cluster(key)
                .map(cluster -> new ClusterContext(
                        cluster,
                        PolicyResolver.live(api, cluster, clock.instant()),
                        defaultMode,
                        records,
                        clock.instant()));
    }

    public Optional<Cluster> cluster(Key key) {
        return api.firstServed(Kinds.CLUSTERS)
                .flatMap(clusters -> api.get(clusters.at(key)))
                .map(Cluster::of);
    }

    /** Adds the Machines and pools. */
    public ClusterState complete(ClusterContext context) {
        Cluster cluster = context.cluster();
        return new ClusterState(
                context,
                members(cluster, "machines", Machine::of),
                members(cluster, "machinesets", MachineSet::of),
                members(cluster, "machinedeployments", MachineDeployment::of));
    }

    public <T> List<T> members(Cluster cluster, String plural, Function<JsonNode, T> projection) {
        return MachineReader.list(api, cluster.version().resource(plural), cluster.key(), "", projection);
    }

    /** Many Clusters without their Machines and records. */
    public List<ClusterContext> readContexts(Selection selection, Consumer<String> warnings) {
        return clustersAndPolicies(selection, warnings).states(defaultMode, clock.instant()).stream()
                .map(ClusterState::context)
                .toList();
    }

    /** Many Clusters in one list for each kind. A user who may not read our own objects gets a warning, and the rest. */
    public List<ClusterState> readAll(Selection selection, Consumer<String> warnings) {
        Dump dump = clustersAndPolicies(selection, warnings);
        Stream.of(Kinds.MACHINES, Kinds.MACHINE_SETS, Kinds.MACHINE_DEPLOYMENTS)
                .forEach(versions -> list(versions, selection, dump));
        if (!serviceNamespace.isEmpty()) {
            try {
                api.forEach(Resource.CONFIG_MAPS, ClusterRecords.allIn(serviceNamespace), dump::addRecord);
            } catch (ApiException e) {
                warnings.accept("back-offs and moves are left out, as they could not be read: " + e.getMessage());
            }
        }
        return dump.states(defaultMode, clock.instant());
    }

    private Dump clustersAndPolicies(Selection selection, Consumer<String> warnings) {
        Dump dump = new Dump(warnings);
        list(Kinds.CLUSTERS, selection, dump);
        ifAllowed("PlacementPolicies", warnings, () -> list(List.of(PlacementPolicy.RESOURCE), selection, dump));
        ifAllowed("FleetPolicies", warnings, () -> list(List.of(FleetPolicy.RESOURCE), Selection.ALL, dump));
        if (!dump.missingNamespaces().isEmpty()) {
            Selection namespaces =
                    selection.namespace().isEmpty() ? Selection.ALL : Selection.ALL.named(selection.namespace());
            ifAllowed(
                    "Namespaces",
                    warnings,
                    () -> api.forEach(Resource.NAMESPACES, namespaces.onlyMetadata(), dump::addNamespace));
        }
        return dump;
    }

    private void list(List<Resource> versions, Selection selection, Dump dump) {
        api.firstServed(versions)
                .ifPresent(resource -> api.forEach(resource, selection, object -> dump.add(object, "")));
    }

    private static void ifAllowed(String what, Consumer<String> warnings, Runnable read) {
        try {
            read.run();
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            warnings.accept(what + " are left out, as you may not list them");
        }
    }
}
