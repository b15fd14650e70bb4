package io.zonewarden.resilience.survey;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.cluster.state.ChangedClusters;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.platform.controller.ClusterGauge;
import java.util.Map;
import java.util.Optional;

/** Each Cluster's verdict as a metric. Only the Clusters that have changed are surveyed again. */
final class RiskGauge {
    private final ChangedClusters changed;
    private final CachedClusters clusters;
    private final ClusterGauge atRisk;

    RiskGauge(CachedClusters clusters, MeterRegistry registry) {
        this.clusters = clusters;
        atRisk = new ClusterGauge(
                registry, "zonewarden.cluster.at.risk", "1 when a Cluster may not survive the loss of one domain");
        changed = new ChangedClusters(clusters);
    }

    void refresh() {
        changed.drain(cluster -> atRisk.set(
                cluster, clusters.read(cluster).map(RiskGauge::seriesOf).orElse(Map.of())));
    }

    private static Map<Tags, Integer> seriesOf(ClusterState state) {
        Optional<Risk> worst = Survey.of(state).worst();
        return Map.of(Tags.of("risk", worst.map(risk -> risk.kind().id()).orElse("none")), worst.isPresent() ? 1 : 0);
    }
}
