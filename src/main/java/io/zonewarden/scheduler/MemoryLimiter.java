package io.zonewarden.scheduler;

import io.zonewarden.platform.http.RefusedException;
import io.zonewarden.platform.json.Key;
import java.util.HashMap;
import java.util.Map;

/** Limits the memory of calls in flight, in total and for each Cluster, so that enough is left for admission. */
final class MemoryLimiter {
    private static final int TOTAL_BYTES = ExtenderCall.MAX_BYTES + (8 << 20);
    /** Kept for Clusters with little in flight, so that one which announces large bodies cannot block them. */
    private static final int RESERVED_BYTES = 6 << 20;

    private static final int LITTLE_BYTES = 512 << 10;
    /** What a waiting call costs besides its body. */
    private static final int MIN_CHARGE_BYTES = 64 << 10;

    private final Map<Key, Integer> usedByCluster = new HashMap<>();
    private int used;

    /** What one call holds: its body, then its answer if that is larger. */
    final class Charge {
        private final Key cluster;
        private int bytes;

        private Charge(Key cluster) {
            this.cluster = cluster;
        }

        /** Throws a 429 if there is no room. */
        void raiseTo(int size) {
            if (size > bytes) {
                add(cluster, size - bytes);
                bytes = size;
            }
        }

        void release() {
            subtract(cluster, bytes);
            bytes = 0;
        }
    }

    /** Throws a 429 if there is no room. A Cluster's limit is on bodies alone, so the largest call can be answered. */
    synchronized Charge take(ExtenderCall call) {
        int bytes = Math.max(MIN_CHARGE_BYTES, call.bytes());
        if (usedByCluster.getOrDefault(call.cluster(), 0) + bytes > ExtenderCall.MAX_BYTES) {
            throw noRoom();
        }
        Charge charge = new Charge(call.cluster());
        charge.raiseTo(bytes);
        return charge;
    }

    synchronized int used() {
        return used;
    }

    private synchronized void add(Key cluster, int bytes) {
        int ofCluster = usedByCluster.getOrDefault(cluster, 0) + bytes;
        if (used + bytes > (ofCluster <= LITTLE_BYTES ? TOTAL_BYTES : TOTAL_BYTES - RESERVED_BYTES)) {
            throw noRoom();
        }
        used += bytes;
        usedByCluster.put(cluster, ofCluster);
    }

    private synchronized void subtract(Key cluster, int bytes) {
        used -= bytes;
        usedByCluster.computeIfPresent(cluster, (key, held) -> held == bytes ? null : held - bytes);
    }

    private static RefusedException noRoom() {
        return new RefusedException(429, "too many calls are in flight; retry in a second");
    }
}
