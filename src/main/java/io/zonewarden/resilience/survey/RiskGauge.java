package io.zonewarden.resilience.survey;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.state.CachedClusters;
import io.zonewarden.platform.controller.GaugeFamily;
import io.zonewarden.platform.json.Key;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Each Cluster's verdict as a metric. Only the Clusters that have changed are surveyed again. */
final class RiskGauge {
    private static final String NONE = "none";

    private final Set<Key> changed = ConcurrentHashMap.newKeySet();
    private final Map<Key, String> risks = new HashMap<>();
    private final CachedClusters clusters;
    private final GaugeFamily atRisk;

    RiskGauge(CachedClusters clusters, MeterRegistry registry) {
        this.clusters = clusters;
        atRisk = new GaugeFamily(
                registry, "zonewarden.cluster.at.risk", "1 when a Cluster may not survive the loss of one domain");
        clusters.listen(changed::add);
    }

    void refresh() {
        for (Key cluster : List.copyOf(changed)) {
            changed.remove(cluster);
            risks.remove(cluster);
            clusters.read(cluster)
                    .map(state -> Survey.of(state).worst())
                    .ifPresent(worst -> risks.put(
                            cluster, worst.map(risk -> risk.kind().id()).orElse(NONE)));
        }
        risks.forEach((cluster, risk) -> atRisk.set(
                Tags.of("namespace", cluster.namespace(), "cluster", cluster.name(), "risk", risk),
                risk.equals(NONE) ? 0 : 1));
        atRisk.publish();
    }
}
