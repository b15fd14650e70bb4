package io.zonewarden.placement.rule;

import java.util.Comparator;
import java.util.List;

/** How well a pool is spread. */
public final class Balance {
    private Balance() {}

    /**
     * How many Machines the fullest domain has beyond its share, measured against the emptiest domain that could take
     * more. With equal weights that is the largest count less the smallest. At most 1 means even. Machines
     * whose zone is unknown could all be in the fullest domain, and count as if they were.
     */
    public static int skew(Terms terms, Census census, String pool) {
        List<String> domains = terms.domainsFor(pool).stream()
                .filter(domain -> !terms.cordoned(domain))
                .toList();
        Load least = domains.stream()
                .filter(domain -> !terms.full(pool, domain, census.workersIn(domain)))
                .map(domain -> new Load(census.inPool(pool, domain), terms.weight(pool, domain)))
                .min(Comparator.naturalOrder())
                .orElse(null);
        if (least == null) {
            return 0;
        }
        int unknown = domains.size() > 1 ? census.inPool(pool, "") : 0;
        return unknown
                + domains.stream()
                        .mapToInt(domain -> census.inPool(pool, domain)
                                - (int) ((long) least.machines() * terms.weight(pool, domain) / least.weight()))
                        .max()
                        .orElse(0);
    }

    /** The domains whose loss would leave the control plane without a majority. */
    public static List<String> quorumDependsOn(Census census) {
        return Quorum.of(census).dependsOn();
    }
}
