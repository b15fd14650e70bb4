package io.zonewarden.placement;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.zonewarden.capi.Fleet;
import io.zonewarden.json.Key;
import io.zonewarden.kube.GaugeFamily;
import io.zonewarden.placement.ledger.Sightings;
import io.zonewarden.placement.rule.Balance;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.Terms;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** How every Cluster's Machines are spread right now. */
final class SpreadGauges {
    private final Fleet fleet;
    private final ClusterState state;
    private final Sightings sightings;
    private final GaugeFamily machines;
    private final GaugeFamily withoutDomain;
    private final GaugeFamily skew;
    private final GaugeFamily quorumAtRisk;

    SpreadGauges(Fleet fleet, ClusterState state, Sightings sightings, MeterRegistry registry) {
        this.fleet = fleet;
        this.state = state;
        this.sightings = sightings;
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
        for (Key cluster : fleet.clusters().cache().keys()) {
            state.cachedTerms(cluster)
                    .map(terms -> terms.withDomainsOf(List.of(), fleet.setsOf(cluster)))
                    .ifPresent(terms -> sightings.read(cluster, (census, seen) -> measure(terms, census)));
        }
        List.of(machines, withoutDomain, skew, quorumAtRisk).forEach(GaugeFamily::publish);
    }

    private Census measure(Terms terms, Census census) {
        Key key = terms.cluster().key();
        Tags cluster = Tags.of("namespace", key.namespace(), "cluster", key.name());
        Set<String> domains = new TreeSet<>(terms.cluster().domainNames());
        census.pools().forEach(pool -> domains.addAll(census.spread(pool).keySet()));
        domains.remove("");
        domains.forEach(domain -> machines.set(cluster.and("domain", domain), census.inCluster(domain)));
        if (!terms.cluster().domains().isEmpty()) {
            List<String> pools =
                    census.pools().stream().filter(Group::isPlacedByUs).toList();
            Set<String> fixed = Group.templateDomains(fleet.deploymentsOf(key)).keySet();
            pools.stream()
                    .filter(pool -> !fixed.contains(pool))
                    .forEach(pool -> skew.set(cluster.and("pool", pool), Balance.skew(terms, census, pool)));
            withoutDomain.set(
                    cluster,
                    pools.stream().mapToInt(pool -> census.inPool(pool, "")).sum());
            Quorum quorum = Quorum.of(census);
            quorumAtRisk.set(cluster, quorum.members() >= 3 && !quorum.survivesAnyLoss() ? 1 : 0);
        }
        return census;
    }
}
