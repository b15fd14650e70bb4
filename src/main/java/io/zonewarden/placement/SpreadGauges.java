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
import io.zonewarden.platform.controller.GaugeFamily;
import io.zonewarden.platform.json.Key;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** How every Cluster's Machines are spread right now. */
final class SpreadGauges {
    private final ClusterApiCache clusterApi;
    private final PlacementReader reader;
    private final ObservedReservations observed;
    private final GaugeFamily machines;
    private final GaugeFamily withoutDomain;
    private final GaugeFamily skew;
    private final GaugeFamily quorumAtRisk;

    SpreadGauges(
            ClusterApiCache clusterApi, PlacementReader reader, ObservedReservations observed, MeterRegistry registry) {
        this.clusterApi = clusterApi;
        this.reader = reader;
        this.observed = observed;
        machines = new GaugeFamily(registry, "zonewarden.machines", "Machines by Cluster and failure domain");
        withoutDomain = new GaugeFamily(
                registry, "zonewarden.machines.without.domain", "Machines with no domain, in a Cluster that has some");
        skew = new GaugeFamily(
                registry, "zonewarden.pool.skew", "Machines that a pool's fullest domain has beyond its emptiest");
        quorumAtRisk = new GaugeFamily(
                registry,
                "zonewarden.quorum.at.risk",
                "1 when the loss of one domain would take the majority of a control plane of three or more");
    }

    void refresh() {
        for (Key cluster : clusterApi.clusters().keys()) {
            reader.cachedConstraints(cluster)
                    .map(constraints -> constraints.withDomainsOf(List.of(), clusterApi.setsOf(cluster)))
                    .ifPresent(constraints -> observed.read(cluster, (counts, seen) -> measure(constraints, counts)));
        }
        List.of(machines, withoutDomain, skew, quorumAtRisk).forEach(GaugeFamily::publish);
    }

    private MachineCounts measure(PlacementConstraints constraints, MachineCounts counts) {
        Key key = constraints.cluster().key();
        Tags cluster = Tags.of("namespace", key.namespace(), "cluster", key.name());
        Set<String> domains = new TreeSet<>(constraints.cluster().domainNames());
        counts.pools().forEach(pool -> domains.addAll(counts.spread(pool).keySet()));
        domains.remove("");
        domains.forEach(domain -> machines.set(cluster.and("domain", domain), counts.inCluster(domain)));
        if (!constraints.cluster().domains().isEmpty()) {
            List<String> pools =
                    counts.pools().stream().filter(SpreadGroup::isPlacedByUs).toList();
            Set<String> fixed = clusterApi.deploymentsOf(key).stream()
                    .filter(deployment -> !deployment.templateDomain().isEmpty())
                    .map(MachineDeployment::pool)
                    .collect(Collectors.toSet());
            pools.stream()
                    .filter(pool -> !fixed.contains(pool))
                    .forEach(pool -> skew.set(cluster.and("pool", pool), Skew.skew(constraints, counts, pool)));
            withoutDomain.set(
                    cluster,
                    pools.stream().mapToInt(pool -> counts.inPool(pool, "")).sum());
            Quorum quorum = Quorum.of(clusterApi.machinesOf(key));
            quorumAtRisk.set(cluster, quorum.members() >= 3 && !quorum.survivesAnyLoss() ? 1 : 0);
        }
        return counts;
    }
}
