package io.zonewarden.scheduler;

import io.zonewarden.json.Key;
import java.util.HashMap;
import java.util.Map;

/** Bounds the memory of calls in flight, which admission needs too. No one Cluster can take all of it. */
final class Budget {
    private static final int TOTAL_BYTES = Call.MAX_BYTES + (8 << 20);
    /** What a waiting call costs besides its body. */
    private static final int MIN_CHARGE_BYTES = 64 << 10;

    private final Map<Key, Integer> usedByCluster = new HashMap<>();
    private int used;

    synchronized void take(Call call) {
        int charge = charge(call);
        if (used + charge > TOTAL_BYTES || usedByCluster.getOrDefault(call.cluster(), 0) + charge > Call.MAX_BYTES) {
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
