package io.zonewarden.placement;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.cluster.state.ClusterApiCache;
import io.zonewarden.placement.ledger.ObservedReservations;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.Skew;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.controller.ClusterGauge;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How every Cluster's Machines are spread right now. */
final class SpreadGauges {
    private final ClusterApiCache clusterApi;
    private final PlacementReader reader;
    private final ObservedReservations observed;
    private final ClusterGauge machines;
    private final ClusterGauge withoutDomain;
    private final ClusterGauge skew;
    private final ClusterGauge quorumAtRisk;

    SpreadGauges(
            ClusterApiCache clusterApi, PlacementReader reader, ObservedReservations observed, MeterRegistry registry) {
        this.clusterApi = clusterApi;
        this.reader = reader;
        this.observed = observed;
        machines = new ClusterGauge(registry, "zonewarden.machines", "Machines by Cluster and failure domain");
        withoutDomain = new ClusterGauge(
                registry, "zonewarden.machines.without.domain", "Machines with no domain, in a Cluster that has some");
        skew = new ClusterGauge(
                registry, "zonewarden.pool.skew", "Machines that a pool's fullest domain has beyond its emptiest");
        quorumAtRisk = new ClusterGauge(
                registry,
                "zonewarden.quorum.at.risk",
                "1 when the loss of one domain would take the majority of a control plane of three or more");
    }

    void refresh(Key cluster) {
        reader.cachedConstraints(cluster)
                .map(constraints -> constraints.withDomainsOf(List.of(), clusterApi.setsOf(cluster)))
                .ifPresentOrElse(
                        constraints -> observed.read(cluster, (counts, seen) -> measure(constraints, counts)),
                        () -> List.of(machines, withoutDomain, skew, quorumAtRisk)
                                .forEach(gauge -> gauge.remove(cluster)));
    }

    private MachineCounts measure(PlacementConstraints constraints, MachineCounts counts) {
        Key cluster = constraints.cluster().key();
        Set<String> domains = new TreeSet<>(constraints.cluster().domainNames());
        counts.pools().forEach(pool -> domains.addAll(counts.spread(pool).keySet()));
        domains.remove("");
        machines.set(cluster, series("domain", domains.stream(), counts::inCluster));
        if (constraints.cluster().domains().isEmpty()) {
            List.of(withoutDomain, skew, quorumAtRisk).forEach(gauge -> gauge.remove(cluster));
            return counts;
        }
        List<String> pools =
                counts.pools().stream().filter(SpreadGroup::isPlacedByUs).toList();
        Set<String> fixed = clusterApi.deploymentsOf(cluster).stream()
                .filter(deployment -> !deployment.templateDomain().isEmpty())
                .map(MachineDeployment::pool)
                .collect(Collectors.toSet());
        Stream<String> spread = pools.stream().filter(pool -> !fixed.contains(pool));
        skew.set(cluster, series("pool", spread, pool -> Skew.skew(constraints, counts, pool)));
        int unplaced = pools.stream().mapToInt(pool -> counts.inPool(pool, "")).sum();
        withoutDomain.set(cluster, Map.of(Tags.empty(), unplaced));
        Quorum quorum = Quorum.of(clusterApi.machinesOf(cluster));
        quorumAtRisk.set(cluster, Map.of(Tags.empty(), quorum.members() >= 3 && !quorum.survivesAnyLoss() ? 1 : 0));
        return counts;
    }

    private static Map<Tags, Integer> series(String label, Stream<String> values, ToIntFunction<String> measure) {
        return values.collect(Collectors.toMap(value -> Tags.of(label, value), measure::applyAsInt));
    }
}
