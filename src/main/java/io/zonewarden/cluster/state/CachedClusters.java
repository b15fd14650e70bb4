package io.zonewarden.cluster.state;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.capi.Machine;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.capi.MachineSet;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Json;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Loads Clusters from the caches, without a request. */
public final class CachedClusters {
    private final Cache<JsonNode> configMaps = new Cache<>(configMap -> Json.keeping(configMap, "data"));
    private final ClusterRecords records = new ClusterRecords();
    private final ClusterApiCache clusterApi;
    private final PolicyResolver policies;
    private final Clock clock;

    CachedClusters(Manager manager, ClusterApiCache clusterApi, PolicyResolver policies, Clock clock) {
        this.clusterApi = clusterApi;
        this.policies = policies;
        this.clock = clock;
        configMaps.listen((key, before, after) ->
                records.set(after == null ? Objects.requireNonNull(before) : after, after != null));
        manager.inform(List.of(Resource.CONFIG_MAPS), ClusterRecords.allIn(manager.namespace()), configMaps);
    }

    public ClusterApiCache clusterApi() {
        return clusterApi;
    }

    public PolicyResolver policies() {
        return policies;
    }

    public List<Key> clusters() {
        return List.copyOf(clusterApi.clusters().cache().keys());
    }

    /** Its cost does not grow with the Cluster. */
    public Optional<ClusterContext> context(Key key) {
        return clusterApi
                .clusters()
                .cache()
                .get(key)
                .map(cluster -> new ClusterContext(
                        cluster, policies.resolve(cluster), policies.defaultMode(), recordsOf(key), clock.instant()));
    }

    public Optional<ClusterState> read(Key key) {
        return context(key)
                .map(context -> new ClusterState(
                        context, clusterApi.machinesOf(key), clusterApi.setsOf(key), clusterApi.deploymentsOf(key)));
    }

    public Map<String, JsonNode> recordsOf(Key cluster) {
        return records.of(cluster);
    }

    /** Tells of each Cluster whose context may have changed. Call it at start-up. */
    public void listenToContexts(Consumer<Key> listener) {
        clusterApi.clusters().cache().listenBy(Cluster::key, listener);
        policies.listen(listener);
        configMaps.listenBy(ClusterRecords::clusterOf, listener);
    }

    /** Tells of each Cluster whose snapshot may have changed. Call it at start-up. */
    public void listen(Consumer<Key> listener) {
        listenToContexts(listener);
        clusterApi.machines().cache().listenBy(Machine::cluster, listener);
        clusterApi.sets().cache().listenBy(MachineSet::cluster, listener);
        clusterApi.deployments().cache().listenBy(MachineDeployment::cluster, listener);
    }

    Set<Key> clustersWithRecords() {
        return records.clusters();
    }

    Cache<JsonNode> configMaps() {
        return configMaps;
    }
}
