package io.zonewarden.scheduler;

import io.zonewarden.json.Key;
import java.util.HashMap;
import java.util.Map;

/** Bounds the memory of calls in flight, which admission needs too. No one Cluster can take all of it. */
final class Budget {
    private static final int TOTAL_BYTES = Call.MAX_BYTES + (8 << 20);
    /** Kept for Clusters with little in flight, since a body is charged when it is announced, and may never come. */
    private static final int RESERVED_BYTES = 6 << 20;

    private static final int LITTLE_BYTES = 512 << 10;
    /** What a waiting call costs besides its body. */
    private static final int MIN_CHARGE_BYTES = 64 << 10;

    private final Map<Key, Integer> usedByCluster = new HashMap<>();
    private int used;

    synchronized void take(Call call) {
        int charge = charge(call);
        int ofCluster = usedByCluster.getOrDefault(call.cluster(), 0) + charge;
        int limit = ofCluster <= LITTLE_BYTES ? TOTAL_BYTES : TOTAL_BYTES - RESERVED_BYTES;
        if (used + charge > limit || ofCluster > Call.MAX_BYTES) {
            throw new Refusal(429, "too many calls are in flight; retry in a second");
        }
        used += charge;
        usedByCluster.merge(call.cluster(), charge, Integer::sum);
    }

    synchronized void release(Call call) {
        int charge = charge(call);
        used -= charge;
        usedByCluster.computeIfPresent(call.cluster(), (cluster, bytes) -> bytes == charge ? null : bytes - charge);
    }

    private static int charge(Call call) {
        return Math.max(MIN_CHARGE_BYTES, call.bytes());
    }
}
