package io.zonewarden.cli.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.zonewarden.cli.common.ClusterReport;
import io.zonewarden.cli.common.OutageReport;
import io.zonewarden.cli.common.PoolSpread;
import io.zonewarden.cluster.capi.Cluster;
import io.zonewarden.cluster.policy.PlacementPolicy;
import io.zonewarden.cluster.state.ClusterState;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.PlacementConstraints;
import io.zonewarden.placement.rule.Quorum;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.json.Json;
import io.zonewarden.resilience.disruption.Preview;
import java.util.ArrayList;
import java.util.List;

/**
 * One Cluster in the output of {@code status}.
 *
 * @param stale the service has no leader, so the Cluster's condition is whatever the last one wrote
 */
public record StatusReport(
        PlacementConstraints constraints, List<PoolSpread> pools, Quorum quorum, OutageReport outage, boolean stale)
        implements ClusterReport {

    public static StatusReport of(ClusterState state, Preview preview) {
        PlacementConstraints constraints = PlacementConstraints.of(state);
        MachineCounts counts = MachineCounts.of(state.machines());

        return new StatusReport(
                constraints,
                PoolSpread.poolsIn(counts).stream()
                        .map(pool -> PoolSpread.of(constraints, counts, pool, state.now()))
                        .map(spread ->
                                state.pool(spread.pool()).templateDomain().isEmpty()
                                        ? spread
                                        : spread.notMeantToSpread())
                        .toList(),
                Quorum.of(state.machines()),
                OutageReport.of(state, preview),
                false);
    }

    StatusReport withoutLeader() {
        return new StatusReport(constraints, pools, quorum, outage, true);
    }

    @Override
    public List<String> lines() {
        Cluster cluster = constraints.cluster();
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
                cluster.domainNames().stream().filter(constraints::cordoned).toList();
        if (!cordoned.isEmpty()) {
            lines.add("  Cordoned: " + String.join(", ", cordoned));
        }
        lines.addAll(PolicyReport.lines(constraints.policy()));
        constraints
                .backOffs()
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
        Cluster cluster = constraints.cluster();
        ObjectNode json = Json.object()
                .put("namespace", cluster.key().namespace())
                .put("name", cluster.key().name())
                .put("paused", cluster.paused());
        cluster.sufficientNodes()
                .ifPresent(condition -> json.putObject("sufficientNodes")
                        .put("status", condition.status())
                        .put("reason", condition.reason())
                        .put("message", condition.message()));
        json.set("policy", PolicyReport.toJson(constraints.policy()));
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
        PlacementPolicy.Domain settings = constraints.policy().domain(name);
        ObjectNode json =
                Json.object().put("name", name).put("weight", settings.weight()).put("cordoned", settings.cordoned());
        if (settings.maxMachines() != Integer.MAX_VALUE) {
            json.put("maxMachines", settings.maxMachines());
        }
        constraints.backOffs().stream()
                .filter(backOff -> backOff.domain().equals(name))
                .findFirst()
                .ifPresent(backOff -> json.putObject("backOff")
                        .put("out", false)
                        .put("pool", backOff.scope().pool())
                        .put("until", backOff.until().toString())
                        .put("strikes", backOff.strikes())
                        .put("reason", backOff.reason()));
        outage.outages().stream()
                .filter(out -> out.domain().equals(name))
                .forEach(out -> json.putObject("backOff")
                        .put("out", true)
                        .put("pool", "")
                        .put("reason", out.line()));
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
        return pool.pool().equals(SpreadGroup.CONTROL_PLANE);
    }
}
