package io.zonewarden.resilience.survey;

import io.zonewarden.cluster.capi.MachineDeployment;
import io.zonewarden.placement.rule.MachineCounts;
import io.zonewarden.placement.rule.SpreadGroup;
import io.zonewarden.platform.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Workers that stand in for each other.
 *
 * @param key as {@link SpreadGroup#pool}, or the same form for MachineDeployments that count as one
 * @param spread its Machines by domain; "" for those whose domain is not known
 * @param pinned its templates name their domains
 */
record SurveyedPool(String key, Map<String, Integer> spread, boolean pinned) {
    private static final int MAX_NAME = 24;

    static List<SurveyedPool> allOf(MachineCounts counts, List<MachineDeployment> deployments) {
        Map<String, String> pinnedKeys = new HashMap<>();
        deployments.stream()
                .filter(deployment -> !deployment.templateDomain().isEmpty())
                .forEach(deployment -> pinnedKeys.put(deployment.pool(), keyOfPinned(deployment)));
        Map<String, Map<String, Integer>> spreads = new TreeMap<>();
        for (String pool : counts.pools()) {
            if (!pool.equals(SpreadGroup.CONTROL_PLANE)) {
                Map<String, Integer> spread =
                        spreads.computeIfAbsent(pinnedKeys.getOrDefault(pool, pool), key -> new TreeMap<>());
                counts.spread(pool).forEach((domain, machines) -> spread.merge(domain, machines, Integer::sum));
            }
        }
        return spreads.entrySet().stream()
                .map(pool -> new SurveyedPool(pool.getKey(), pool.getValue(), pinnedKeys.containsValue(pool.getKey())))
                .toList();
    }

    /** Without its kind, and short enough for a table. */
    String name() {
        return SpreadGroup.isPlacedByUs(key)
                ? Text.truncate(key.substring(key.indexOf('/') + 1), MAX_NAME)
                : "MachinePools";
    }

    int size() {
        return spread.values().stream().mapToInt(Integer::intValue).sum();
    }

    int in(String domain) {
        return spread.getOrDefault(domain, 0);
    }

    Survey.Share shareIn(String domain) {
        return new Survey.Share(domain, name(), in(domain), size());
    }

    List<String> domains() {
        return spread.keySet().stream().filter(domain -> !domain.isEmpty()).toList();
    }

    boolean inOneDomain() {
        return spread.size() == 1 && in("") == 0;
    }

    /** A ZonalPool's children are one pool. So are MachineDeployments made by hand after their pattern, NAME-DOMAIN. */
    private static String keyOfPinned(MachineDeployment deployment) {
        String name = deployment.key().name();
        String suffix = "-" + deployment.templateDomain();
        return deployment
                .owner()
                .filter(owner -> owner.kind().equals("ZonalPool"))
                .map(owner -> "ZonalPool/" + owner.name())
                .orElseGet(() -> name.endsWith(suffix)
                        ? "MachineDeployments/" + name.substring(0, name.length() - suffix.length()) + "-*"
                        : deployment.pool());
    }
}
