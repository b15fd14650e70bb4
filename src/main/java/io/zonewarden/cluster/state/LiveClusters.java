package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.HealthCheck;
import io.zonewarden.cluster.capi.Kinds;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineReader;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.capi.Names;
import io.zonewarden.cluster.capi.Reference;
import io.zonewarden.cluster.policy.FleetPolicy;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.cluster.records.RecordKind;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import io.zonewarden.platform.kube.KubeApi;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Loads Clusters from the API server, for decisions that a cache's lag would spoil and for commands.
 *
 * @param serviceNamespace where the records are; "" for a command that decides nothing by them
 */
public record LiveClusters(KubeApi api, String serviceNamespace, Settings settings, Clock clock) {
    /** With the settings that the leader has published. Where there are none, or they may not be read, the user's own. */
    public static LiveClusters forCommand(KubeApi api, String serviceNamespace) {
        Optional<Settings> published;
        try {
            published = api.get(Resource.CONFIG_MAPS.at(Settings.keyIn(serviceNamespace)))
                    .flatMap(Settings::publishedIn);
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            published = Optional.empty();
        }
        return new LiveClusters(
                api, serviceNamespace, published.orElseGet(() -> Settings.of(Environment.system())), Clock.systemUTC());
    }

    public RecordStore records() {
        return new RecordStore(api, serviceNamespace);
    }

    /** The same loader, whose requests must all end within the given time from now. */
    public LiveClusters within(Duration total) {
        return new LiveClusters(api.within(total), serviceNamespace, settings, clock);
    }

    /** Empty when the Cluster does not exist. The records are read first, so a write to one proves that nobody has acted since. */
    public Optional<ClusterState> read(Key key) {
        List<ClusterRecord<?>> records = new ArrayList<>();
        for (RecordKind<?> kind : ClusterRecords.KINDS) {
            api.get(Resource.CONFIG_MAPS.at(kind.keyOf(serviceNamespace, key)))
                    .map(kind::read)
                    .ifPresent(records::add);
        }
        return context(key, new ClusterRecords(records, outages(key))).map(this::complete);
    }

    public List<Outage> outages(Key cluster) {
        return optional(Outage.RESOURCE, cluster, OutageFormat::read);
    }

    /** One Cluster's objects of a kind that may not be installed, or that we may not list. */
    private <T> List<T> optional(Resource kind, Key cluster, Function<JsonNode, T> projection) {
        try {
            return api.list(
                    kind,
                    Selection.in(cluster.namespace()).withLabels(Names.CLUSTER_NAME + "=" + cluster.name()),
                    projection);
        } catch (ApiException e) {
            if (!e.isNotFound() && !e.isForbidden()) {
                throw e;
            }
            return List.of();
        }
    }

    /** Reads the Cluster and its policy, and takes the records as given. */
    public Optional<ClusterContext> context(Key key, ClusterRecords records) {
        return cluster(key).map(cluster -> context(cluster, records));
    }

    public ClusterContext context(Cluster cluster, ClusterRecords records) {
        return new ClusterContext(
                cluster, PolicyResolver.live(api, cluster, clock.instant()), settings, records, clock.instant());
    }

    public Optional<Cluster> cluster(Key key) {
        // A version that is not served answers as a missing Cluster does, which saves asking for the versions.
        return Kinds.CLUSTERS.stream()
                .flatMap(version -> api.get(version.at(key)).stream())
                .findFirst()
                .map(Cluster::of);
    }

    /** Adds the pools and Machines. The Machines are read last, so they show all that the pools' statuses tell of. */
    public ClusterState complete(ClusterContext context) {
        Cluster cluster = context.cluster();
        List<HealthCheck> healthChecks = context.policy().outage().holds()
                ? optional(cluster.version().resource("machinehealthchecks"), cluster.key(), HealthCheck::of)
                : List.of();
        return new ClusterState(
                context,
                new ClusterObjects(
                        members(cluster, "machinedeployments", MachineDeployment::of),
                        members(cluster, "machinesets", MachineSet::of),
                        members(cluster, "machines", Machine::of),
                        List.of(),
                        healthChecks,
                        Optional.empty(),
                        PoolDetails.NONE,
                        true));
    }

    public <T> List<T> members(Cluster cluster, String plural, Function<JsonNode, T> projection) {
        return MachineReader.list(api, cluster.version().resource(plural), cluster.key(), "", projection);
    }

    /** Many Clusters without their Machines. A user who may not read our own objects gets a warning, and the rest. */
    public List<ClusterContext> readContexts(Selection selection, Consumer<String> warnings) {
        return withoutMachines(selection, warnings).contexts(settings, clock.instant());
    }

    /** Many Clusters, in one list for each kind. */
    public List<ClusterState> readAll(Selection selection, Consumer<String> warnings) {
        return withMachines(selection, warnings).states(settings, clock.instant());
    }

    /** The same with all else that a survey judges by. */
    public List<ClusterState> readForSurvey(Selection selection, Consumer<String> warnings) {
        Dump dump = withMachines(selection, warnings);
        ifAllowed("MachinePools", warnings, () -> list(Kinds.MACHINE_POOLS, selection, dump));
        ifAllowed("MachineHealthChecks", warnings, () -> list(Kinds.HEALTH_CHECKS, selection, dump));
        ifAllowed("Outages", warnings, () -> list(List.of(Outage.RESOURCE), selection, dump));
        for (Reference kind : dump.templateKinds()) {
            ifAllowed(
                    kind.kind() + "s",
                    warnings,
                    () -> api.discover(kind.group(), kind.kind())
                            .ifPresent(found -> list(List.of(found), selection, dump)));
        }
        return dump.states(settings, clock.instant());
    }

    private Dump withMachines(Selection selection, Consumer<String> warnings) {
        Dump dump = withoutMachines(selection, warnings);
        Stream.of(Kinds.MACHINE_DEPLOYMENTS, Kinds.MACHINE_SETS, Kinds.MACHINES)
                .forEach(versions -> list(versions, selection, dump));
        return dump;
    }

    private Dump withoutMachines(Selection selection, Consumer<String> warnings) {
        Dump dump = new Dump(warnings);
        list(Kinds.CLUSTERS, selection, dump);
        ifAllowed("PlacementPolicies", warnings, () -> list(List.of(PlacementPolicy.RESOURCE), selection, dump));
        ifAllowed("FleetPolicies", warnings, () -> list(List.of(FleetPolicy.RESOURCE), Selection.ALL, dump));
        if (!serviceNamespace.isEmpty()) {
            ifAllowed("Outages", warnings, () -> list(List.of(Outage.RESOURCE), selection, dump));
            ifAllowed(
                    "back-offs and moves",
                    warnings,
                    () -> api.forEach(Resource.CONFIG_MAPS, ClusterRecords.allIn(serviceNamespace), dump::addRecord));
        }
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
