package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.disruption.Preview;
import io.zonewarden.json.Json;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.PlacementPolicy;
import io.zonewarden.snapshot.ClusterSnapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * One Cluster in the output of {@code status}.
 *
 * @param stale the service has no leader, so the Cluster's condition is whatever the last one wrote
 */
record StatusReport(Terms terms, List<PoolSpread> pools, Quorum quorum, OutageReport outage, boolean stale)
        implements ClusterReport {

    static StatusReport of(ClusterSnapshot snapshot, Preview preview) {
        Terms terms = Terms.of(snapshot);
        Census census = Census.of(snapshot.machines());
        Set<String> fixed = Group.templateDomains(snapshot.deployments()).keySet();
        return new StatusReport(
                terms,
                poolsOf(census).stream()
                        .map(pool -> PoolSpread.of(terms, census, pool, snapshot.now()))
                        .map(spread -> fixed.contains(spread.pool()) ? spread.notMeantToSpread() : spread)
                        .toList(),
                Quorum.of(census),
                OutageReport.of(snapshot, preview),
                false);
    }

    StatusReport withoutLeader() {
        return new StatusReport(terms, pools, quorum, outage, true);
    }

    /** The control plane first. */
    static List<String> poolsOf(Census census) {
        return census.pools().stream()
                .filter(Group::isPlacedByUs)
                .sorted(Comparator.comparing(pool -> !pool.equals(Group.CONTROL_PLANE)))
                .toList();
    }

    @Override
    public List<String> lines() {
        Cluster cluster = terms.cluster();
        List<String> lines = new ArrayList<>();
        lines.add("Cluster " + cluster.key() + (cluster.paused() ? " (paused)" : ""));
        lines.add("  SufficientNodes: "
                + cluster.sufficientNodes()
                        .map(found -> (stale ? "stale, as the service has no leader; it was " : "") + found.status()
                                + ", " + found.reason() + ": " + found.message())
                        .orElse("not reported"));
        if (cluster.domains().isEmpty()) {
            lines.add("  It publishes no failure domains.");
        }
        List<String> cordoned =
                cluster.domainNames().stream().filter(terms::cordoned).toList();
        if (!cordoned.isEmpty()) {
            lines.add("  Cordoned: " + String.join(", ", cordoned));
        }
        lines.addAll(PolicyReport.lines(terms.policy()));
        terms.backOffs()
                .forEach(backOff -> lines.add("  Back-off of " + backOff.domain()
                        + (backOff.scope().pool().isEmpty()
                                ? ""
                                : " for " + backOff.scope().pool()) + ": " + backOff.reason()));
        outage.lines().forEach(line -> lines.add("  " + line));
        for (PoolSpread pool : pools) {
            lines.add("  " + pool.pool() + ": skew " + pool.skew() + (isControlPlane(pool) ? ", " + survival() : ""));
            pool.bars().forEach(bar -> lines.add("    " + bar));
        }
        return lines;
    }

    @Override
    public ObjectNode toJson() {
        Cluster cluster = terms.cluster();
        ObjectNode json = Json.object()
                .put("namespace", cluster.key().namespace())
                .put("name", cluster.key().name())
                .put("paused", cluster.paused());
        cluster.sufficientNodes()
                .ifPresent(condition -> json.putObject("sufficientNodes")
                        .put("status", condition.status())
                        .put("reason", condition.reason())
                        .put("message", condition.message()));
        json.set("policy", PolicyReport.toJson(terms.policy()));
        ArrayNode domains = json.putArray("domains");
        cluster.domainNames().forEach(name -> domains.add(domain(name)));
        if (pools.stream().anyMatch(StatusReport::isControlPlane)) {
            ObjectNode controlPlane =
                    json.putObject("controlPlane").put("survivesLossOfAnyDomain", quorum.survivesAnyLoss());
            quorum.dependsOn().forEach(controlPlane.putArray("quorumDependsOn")::add);
        }
        outage.addTo(json);
        json.putArray("pools").addAll(pools.stream().map(PoolSpread::toJson).toList());
        return json;
    }

    private ObjectNode domain(String name) {
        PlacementPolicy.Domain settings = terms.policy().domain(name);
        ObjectNode json =
                Json.object().put("name", name).put("weight", settings.weight()).put("cordoned", settings.cordoned());
        if (settings.maxMachines() != Integer.MAX_VALUE) {
            json.put("maxMachines", settings.maxMachines());
        }
        terms.backOffs().stream()
                .filter(backOff -> backOff.domain().equals(name))
                .findFirst()
                .ifPresent(backOff -> json.putObject("backOff")
                        .put("out", backOff.out())
                        .put("pool", backOff.scope().pool())
                        .put("until", backOff.until().toString())
                        .put("strikes", backOff.strikes())
                        .put("reason", backOff.reason()));
        return json;
    }

    private String survival() {
        if (!quorum.dependsOn().isEmpty()) {
            return "loses quorum with " + String.join(" or ", quorum.dependsOn());
        }
        return quorum.survivesAnyLoss()
                ? "survives the loss of any one domain"
                : "may not survive the loss of a domain, as the zone of some Machines is unknown";
    }

    private static boolean isControlPlane(PoolSpread pool) {
        return pool.pool().equals(Group.CONTROL_PLANE);
    }
}
