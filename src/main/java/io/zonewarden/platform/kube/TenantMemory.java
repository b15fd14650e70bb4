package io.zonewarden.platform.kube;

import java.util.HashMap;
import java.util.Map;

/** Bounds what tenants' API servers can make us hold: each by itself, those of one namespace, and all together. */
public final class TenantMemory {
    private static final long EACH = 40 << 20;
    private static final long NAMESPACE = 64 << 20;
    private static final long ALL = 128 << 20;

    /** So much is always to be had, so that large clusters cannot lock out the small ones. */
    private static final long RESERVED = 512 << 10;

    private final Map<String, Long> byNamespace = new HashMap<>();
    private long used;

    public Allowance forOneIn(String namespace) {
        return new Allowance(namespace);
    }

    /** For one visit. */
    public final class Allowance implements AutoCloseable {
        private final String namespace;
        private long taken;
        private long charged;
        private boolean closed;

        private Allowance(String namespace) {
            this.namespace = namespace;
        }

        /** Whether so many more bytes may be held. */
        public boolean take(long bytes) {
            synchronized (TenantMemory.this) {
                taken += bytes;
                long more = taken - RESERVED - charged;
                if (more <= 0) {
                    return true;
                }
                if (closed
                        || taken > EACH
                        || used + more > ALL
                        || byNamespace.getOrDefault(namespace, 0L) + more > NAMESPACE) {
                    return false;
                }
                charge(more);
                return true;
            }
        }

        public String whyNot() {
            return taken > EACH
                    ? "its objects need more than " + (EACH >> 20) + " MiB"
                    : "other large clusters are being read";
        }

        @Override
        public void close() {
            synchronized (TenantMemory.this) {
                closed = true;
                charge(-charged);
            }
        }

        private void charge(long bytes) {
            charged += bytes;
            used += bytes;
            byNamespace.merge(namespace, bytes, Long::sum);
            byNamespace.remove(namespace, 0L);
        }
    }
}
