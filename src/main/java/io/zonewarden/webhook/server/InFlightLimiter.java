package io.zonewarden.webhook.server;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.zonewarden.platform.http.RefusedException;
import java.util.concurrent.Semaphore;

/** Limits the memory that the bodies and answers of reviews in flight take. */
final class InFlightLimiter {
    /** An update holds two objects of up to 3 MiB. */
    static final int MAX_BODY_BYTES = 7 << 20;

    /** Ordinary reviews have a share of their own, so that a few large or slow ones cannot crowd them out. */
    static final int SMALL_BYTES = 64 << 10;

    /** What a waiting request costs besides its body. It also caps how many wait. */
    static final int MIN_CHARGE_BYTES = 8 << 10;

    private static final int SMALL_SHARE_BYTES = 4 << 20;

    /** The rest of the heap is for the caches, the scheduler extender and the one large review being decided. */
    private static final int HEAP_PER_BODY_BYTE = 32;

    private final Semaphore forSmall;
    private final Semaphore forLarge;
    private final Counter shed;

    InFlightLimiter(long heapBytes, MeterRegistry registry) {
        int largeShare = (int) Math.min(64 << 20, Math.max(heapBytes / HEAP_PER_BODY_BYTE, MAX_BODY_BYTES));
        this.forSmall = share("small", SMALL_SHARE_BYTES, registry);
        this.forLarge = share("large", largeShare, registry);
        this.shed = Counter.builder("zonewarden.requests.shed")
                .description("Requests refused with 429 because too many were in flight")
                .register(registry);
    }

    /** What one request holds: nothing at first, then its body, then its answer if that is larger. */
    final class Charge {
        private int bytes;

        /** Throws a 429 if there is no room. */
        void raiseTo(int size) {
            int wanted = Math.max(MIN_CHARGE_BYTES, size);
            if (wanted <= bytes) {
                return;
            }
            if (!shareFor(wanted).tryAcquire(wanted)) {
                shed.increment();
                throw new RefusedException(429, "zonewarden is overloaded; retry in a second");
            }
            release();
            bytes = wanted;
        }

        void release() {
            shareFor(bytes).release(bytes);
            bytes = 0;
        }
    }

    private Semaphore shareFor(int bytes) {
        return bytes <= SMALL_BYTES ? forSmall : forLarge;
    }

    private static Semaphore share(String name, int bytes, MeterRegistry registry) {
        Semaphore free = new Semaphore(bytes);
        Gauge.builder("zonewarden.reviews.in.flight.bytes", () -> bytes - free.availablePermits())
                .description("Memory set aside for the bodies and answers of reviews in flight")
                .tag("size", name)
                .register(registry);
        return free;
    }
}
