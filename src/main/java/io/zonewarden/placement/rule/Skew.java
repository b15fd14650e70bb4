package io.zonewarden.placement.rule;

import java.util.Comparator;
import java.util.List;

/** How well a pool is spread. */
public final class Skew {
    private Skew() {}

    /**
     * How many Machines the fullest domain has beyond its share, measured against the emptiest domain that could take
     * more. With equal weights that is the largest count less the smallest. At most 1 means even. Machines
     * whose zone is unknown could all be in the fullest domain, and count as if they were.
     */
    public static int skew(PlacementConstraints constraints, MachineCounts counts, String pool) {
        List<String> domains = constraints.openFor(pool);
        WeightedCount least = domains.stream()
                .filter(domain -> !constraints.full(pool, domain, counts.workersIn(domain)))
                .map(domain -> new WeightedCount(counts.inPool(pool, domain), constraints.weight(pool, domain)))
                .min(Comparator.naturalOrder())
                .orElse(null);
        if (least == null) {
            return 0;
        }
        int unknown = domains.size() > 1 ? counts.inPool(pool, "") : 0;
        return unknown
                + domains.stream()
                        .mapToInt(domain -> counts.inPool(pool, domain)
                                - (int) ((long) least.machines() * constraints.weight(pool, domain) / least.weight()))
                        .max()
                        .orElse(0);
    }
}
