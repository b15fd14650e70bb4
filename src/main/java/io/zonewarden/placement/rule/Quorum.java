package io.zonewarden.placement.rule;

import io.zonewarden.cluster.capi.Machine;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Whether a control plane keeps its majority when a domain is lost.
 *
 * @param spread its Machines by domain; "" for those whose zone is unknown
 * @param dead those of them whose Nodes are down. They are members still, and have no vote
 */
public record Quorum(Map<String, Integer> spread, Map<String, Integer> dead) {
    public static Quorum of(List<Machine> machines) {
        Map<String, Integer> spread = new TreeMap<>();
        Map<String, Integer> dead = new TreeMap<>();
        for (Machine machine : machines) {
            if (machine.controlPlane() && !machine.deleting()) {
                spread.merge(machine.zone(), 1, Integer::sum);
                if (machine.node().down()) {
                    dead.merge(machine.zone(), 1, Integer::sum);
                }
            }
        }
        return new Quorum(spread, dead);
    }

    public int members() {
        return spread.values().stream().mapToInt(Integer::intValue).sum();
    }

    /** The living members in other domains. */
    public int leftWithout(String domain) {
        return spread.keySet().stream()
                .filter(other -> !other.equals(domain))
                .mapToInt(this::livingIn)
                .sum();
    }

    public boolean lostWith(String domain) {
        return leftWithout(domain) <= members() / 2;
    }

    /** Machines whose zone is unknown could be in any domain, so this supposes that they are lost with it. */
    public boolean mayBeLostWith(String domain) {
        return leftWithout(domain) - livingIn("") <= members() / 2;
    }

    public int unknown() {
        return spread.getOrDefault("", 0);
    }

    /** The domains whose loss would leave no majority. */
    public List<String> dependsOn() {
        return spread.keySet().stream()
                .filter(domain -> !domain.isEmpty() && lostWith(domain))
                .toList();
    }

    public boolean survivesAnyLoss() {
        return dependsOn().isEmpty() && unknown() == 0;
    }

    private int livingIn(String domain) {
        return spread.getOrDefault(domain, 0) - dead.getOrDefault(domain, 0);
    }
}
