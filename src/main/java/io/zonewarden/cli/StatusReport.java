package io.zonewarden.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.capi.Cluster;
import io.zonewarden.json.Json;
import io.zonewarden.placement.rule.Balance;
import io.zonewarden.placement.rule.Census;
import io.zonewarden.placement.rule.Group;
import io.zonewarden.placement.rule.Terms;
import io.zonewarden.policy.PlacementPolicy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * One Cluster in the output of {@code status}.
 *
 * @param unplacedControlPlane control plane Machines with no domain, which could be anywhere
 */
record StatusReport(Terms terms, List<PoolSpread> pools, List<String> quorumDependsOn, int unplacedControlPlane)
        implements ClusterReport {

    static StatusReport of(Snapshot.Entry entry, Instant now) {
        Census census = Census.of(entry.machines());
        Set<String> fixed = Group.templateDomains(entry.deployments()).keySet();
        return new StatusReport(
                entry.terms(),
                poolsOf(census).stream()
                        .map(pool -> PoolSpread.of(entry.terms(), census, pool, now))
                        .map(spread -> fixed.contains(spread.pool()) ? spread.notMeantToSpread() : spread)
                        .toList(),
                Balance.quorumDependsOn(census),
                census.inPool(Group.CONTROL_PLANE, ""));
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
                        .map(found -> found.status() + ", " + found.reason() + ": " + found.message())
                        .orElse("not reported"));
        if (cluster.domains().isEmpty()) {
            lines.add("  It publishes no failure domains.");
        }
        List<String> cordoned =
                cluster.domainNames().stream().filter(terms::cordoned).toList();
        if (!cordoned.isEmpty()) {
            lines.add("  Cordoned: " + String.join(", ", cordoned));
        }
        terms.backOffs().forEach(backOff -> lines.add("  Back-off of " + backOff.domain() + ": " + backOff.reason()));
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
        ArrayNode domains = json.putArray("domains");
        cluster.domainNames().forEach(name -> domains.add(domain(name)));
        if (pools.stream().anyMatch(StatusReport::isControlPlane)) {
            ObjectNode controlPlane = json.putObject("controlPlane")
                    .put("survivesLossOfAnyDomain", quorumDependsOn.isEmpty() && unplacedControlPlane == 0);
            quorumDependsOn.forEach(controlPlane.putArray("quorumDependsOn")::add);
        }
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
                .forEach(backOff -> json.putObject("backOff")
                        .put("until", backOff.until().toString())
                        .put("strikes", backOff.strikes())
                        .put("reason", backOff.reason()));
        return json;
    }

    private String survival() {
        if (!quorumDependsOn.isEmpty()) {
            return "loses quorum with " + String.join(" or ", quorumDependsOn);
        }
        return unplacedControlPlane == 0
                ? "survives the loss of any one domain"
                : "may not survive the loss of a domain, as some Machines have none";
    }

    private static boolean isControlPlane(PoolSpread pool) {
        return pool.pool().equals(Group.CONTROL_PLANE);
    }
}
