package io.zonewarden.placement.rule;

import java.util.List;
import java.util.Map;

/**
 * Whether a control plane keeps its majority when a domain is lost.
 *
 * @param spread its Machines by domain; "" for those whose zone is unknown
 */
public record Quorum(Map<String, Integer> spread) {
    public static Quorum of(MachineCounts counts) {
        return new Quorum(counts.spread(SpreadGroup.CONTROL_PLANE));
    }

    public int members() {
        return spread.values().stream().mapToInt(Integer::intValue).sum();
    }

    public int leftWithout(String domain) {
        return members() - spread.getOrDefault(domain, 0);
    }

    public boolean lostWith(String domain) {
        return leftWithout(domain) <= members() / 2;
    }

    /** Machines whose zone is unknown could be in any domain, so this supposes that they are lost with it. */
    public boolean mayBeLostWith(String domain) {
        return leftWithout(domain) - unknown() <= members() / 2;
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
}
