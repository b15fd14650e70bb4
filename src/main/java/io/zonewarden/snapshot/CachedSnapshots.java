package io.zonewarden.snapshot;

import com.fasterxml.jackson.databind.JsonNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.capi.Fleet;
import io.zonewarden.capi.Machine;
import io.zonewarden.capi.MachineDeployment;
import io.zonewarden.capi.MachineSet;
import io.zonewarden.json.Json;
import io.zonewarden.json.Key;
import io.zonewarden.kube.Cache;
import io.zonewarden.kube.Manager;
import io.zonewarden.kube.Resource;
import io.zonewarden.policy.PolicyResolver;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Loads Clusters from the caches, without a request. */
public final class CachedSnapshots {
    private final Cache<JsonNode> configMaps = new Cache<>(configMap -> Json.keeping(configMap, "data"));
    private final Records records = new Records();
    private final Fleet fleet;
    private final PolicyResolver policies;
    private final Clock clock;

    CachedSnapshots(Manager manager, Fleet fleet, PolicyResolver policies, Clock clock) {
        this.fleet = fleet;
        this.policies = policies;
        this.clock = clock;
        configMaps.listen((key, before, after) ->
                records.set(after == null ? Objects.requireNonNull(before) : after, after != null));
        manager.inform(List.of(Resource.CONFIG_MAPS), Records.allIn(manager.namespace()), configMaps);
    }

    public Fleet fleet() {
        return fleet;
    }

    public PolicyResolver policies() {
        return policies;
    }

    public List<Key> clusters() {
        return List.copyOf(fleet.clusters().cache().keys());
    }

    /** Its cost does not grow with the Cluster. */
    public Optional<ClusterContext> context(Key key) {
        return fleet.clusters()
                .cache()
                .get(key)
                .map(cluster -> new ClusterContext(
                        cluster, policies.resolve(cluster), policies.defaultMode(), recordsOf(key), clock.instant()));
    }

    public Optional<ClusterSnapshot> read(Key key) {
        return context(key)
                .map(context -> new ClusterSnapshot(
                        context, fleet.machinesOf(key), fleet.setsOf(key), fleet.deploymentsOf(key)));
    }

    public Map<String, JsonNode> recordsOf(Key cluster) {
        return records.of(cluster);
    }

    /** Tells of each Cluster whose context may have changed. Call it at start-up. */
    public void listenToContexts(Consumer<Key> listener) {
        fleet.clusters().cache().listenBy(Cluster::key, listener);
        policies.listen(listener);
        configMaps.listenBy(Records::clusterOf, listener);
    }

    /** Tells of each Cluster whose snapshot may have changed. Call it at start-up. */
    public void listen(Consumer<Key> listener) {
        listenToContexts(listener);
        fleet.machines().cache().listenBy(Machine::cluster, listener);
        fleet.sets().cache().listenBy(MachineSet::cluster, listener);
        fleet.deployments().cache().listenBy(MachineDeployment::cluster, listener);
    }

    Set<Key> clustersWithRecords() {
        return records.clusters();
    }

    Cache<JsonNode> configMaps() {
        return configMaps;
    }
}
