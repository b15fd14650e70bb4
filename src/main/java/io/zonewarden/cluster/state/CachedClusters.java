package io.zonewarden.cluster.state;

import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PolicyResolver;
import io.zonewarden.cluster.records.ClusterRecord;
import io.zonewarden.cluster.records.ClusterRecords;
import io.zonewarden.cluster.records.Outage;
import io.zonewarden.cluster.records.OutageFormat;
import io.zonewarden.platform.controller.Cache;
import io.zonewarden.platform.controller.Manager;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.Resource;
import io.zonewarden.platform.kube.Selection;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Loads Clusters from the caches, without a request. */
public final class CachedClusters {
    private final Cache<Optional<ClusterRecord<?>>> records = new Cache<>(ClusterRecords::read);
    private final Cache.Index<Optional<ClusterRecord<?>>> recordsByCluster = records.indexBy(CachedClusters::clusterOf);
    private final Cache<Outage> outages = new Cache<>(OutageFormat::read, OutageFormat.LIMIT);
    private final Cache.Index<Outage> outagesByCluster = outages.indexBy(Outage::cluster);
    private final ClusterApiCache clusterApi;
    private final PolicyResolver policies;
    private final Settings settings;
    private final Clock clock;

    public CachedClusters(Manager manager, Settings settings, Clock clock) {
        this.clusterApi = new ClusterApiCache(manager, clock);
        this.policies = new PolicyResolver(manager, clusterApi.clusters(), clock);
        this.settings = settings;
        this.clock = clock;
        manager.inform(List.of(Resource.CONFIG_MAPS), ClusterRecords.allIn(manager.namespace()), records);
        manager.inform(List.of(Outage.RESOURCE), Selection.ALL, outages);
    }

    public ClusterApiCache clusterApi() {
        return clusterApi;
    }

    public PolicyResolver policies() {
        return policies;
    }

    public Cache<Outage> outages() {
        return outages;
    }

    public Settings settings() {
        return settings;
    }

    public List<Key> keys() {
        return List.copyOf(clusterApi.clusters().keys());
    }

    /** Its cost does not grow with the Cluster. */
    public Optional<ClusterContext> context(Key key) {
        return clusterApi
                .clusters()
                .get(key)
                .map(cluster -> new ClusterContext(
                        cluster, policies.resolve(cluster), settings, recordsOf(key), clock.instant()));
    }

    public Optional<ClusterState> read(Key key) {
        return context(key).map(context -> new ClusterState(context, clusterApi.objectsOf(key)));
    }

    public ClusterRecords recordsOf(Key cluster) {
        return new ClusterRecords(
                recordsByCluster.get(cluster).stream()
                        .<ClusterRecord<?>>flatMap(Optional::stream)
                        .toList(),
                outagesByCluster.get(cluster));
    }

    /** Tells of each Cluster whose context may have changed. Call it at start-up. */
    public void listenToContexts(Consumer<Key> listener) {
        clusterApi.clusters().listenBy(Cluster::key, listener);
        policies.listen(listener);
        outages.listenBy(Outage::cluster, listener);
        records.listen((key, before, after) -> Stream.of(before, after)
                .filter(Objects::nonNull)
                .flatMap(Optional::stream)
                .map(ClusterRecord::cluster)
                .distinct()
                .forEach(listener));
    }

    /** Tells of each Cluster whose state may have changed. Call it at start-up. */
    public void listen(Consumer<Key> listener) {
        listenToContexts(listener);
        clusterApi.listen(listener);
    }

    List<Key> clustersWithRecords() {
        return records.values().stream()
                .flatMap(Optional::stream)
                .map(ClusterRecord::cluster)
                .distinct()
                .toList();
    }

    private static Key clusterOf(Optional<ClusterRecord<?>> record) {
        return record.map(ClusterRecord::cluster).orElse(Key.clusterScoped(""));
    }
}
