package io.zonewarden.zonalpool;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Shares replicas out one at a time, as placement does Machines: each goes to the lowest count per weight, and then to
 * the first name. A split is therefore the one before it plus one replica, which rounding quotas cannot promise.
 */
final class Split {
    /** @param limit the most that the domain may get */
    record Claim(String domain, int weight, int limit) {}

    private Split() {}

    /** The shares add up to less than {@code replicas} only when every domain is at its limit. */
    static Map<String, Integer> of(int replicas, List<Claim> unordered) {
        List<Claim> claims =
                unordered.stream().sorted(Comparator.comparing(Claim::domain)).toList();
        int[] counts = new int[claims.size()];
        for (int placed = 0; placed < replicas; placed++) {
            int next = next(claims, counts);
            if (next < 0) {
                break;
            }
            counts[next]++;
        }
        Map<String, Integer> shares = new LinkedHashMap<>();
        for (int i = 0; i < counts.length; i++) {
            shares.put(claims.get(i).domain(), counts[i]);
        }
        return shares;
    }

    private static int next(List<Claim> claims, int[] counts) {
        int best = -1;
        for (int i = 0; i < counts.length; i++) {
            Claim claim = claims.get(i);
            if (counts[i] < claim.limit()
                    && (best < 0
                            || (long) counts[i] * claims.get(best).weight() < (long) counts[best] * claim.weight())) {
                best = i;
            }
        }
        return best;
    }
}
