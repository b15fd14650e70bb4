package io.zonewarden.admission;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.Semaphore;

/** Decides, before a body is read, whether there is memory for it. */
@Singleton
class IntakeFilter {
    static final int PRIORITY = 100;

    /** The same as {@code quarkus.http.limits.max-body-size}. */
    private static final int MAX_BODY_BYTES = 7 << 20;
    /** What a waiting request costs besides its body. It also caps how many wait. */
    private static final int MIN_CHARGE_BYTES = 8 << 10;
    /** Ordinary reviews have a share of their own, so that a few large or slow ones cannot crowd them out. */
    private static final int SMALL_BODY_BYTES = 64 << 10;

    private static final int SMALL_SHARE_BYTES = 4 << 20;
    /** A body's tree can be 25 times its size, and the caches need room too. */
    private static final int HEAP_PER_BODY_BYTE = 32;

    private final Semaphore forSmall = new Semaphore(SMALL_SHARE_BYTES);
    private final Semaphore forLarge;
    private final Counter shed;

    IntakeFilter(MeterRegistry registry) {
        long share = Runtime.getRuntime().maxMemory() / HEAP_PER_BODY_BYTE;
        this.forLarge = new Semaphore((int) Math.min(64 << 20, Math.max(share, MAX_BODY_BYTES)));
        this.shed = Counter.builder("zonewarden.requests.shed")
                .description("Requests refused with 429 because too many were in flight")
                .register(registry);
    }

    void register(@Observes Filters filters) {
        filters.register(this::admit, PRIORITY);
    }

    private void admit(RoutingContext context) {
        int charge = charge(context.request());
        Semaphore freeBytes = charge <= SMALL_BODY_BYTES ? forSmall : forLarge;
        if (freeBytes.tryAcquire(charge)) {
            context.addEndHandler(ended -> freeBytes.release(charge));
            context.next();
        } else {
            shed.increment();
            // The unread body is discarded, so that the connection stays usable.
            context.request().resume();
            context.response()
                    .setStatusCode(429)
                    .putHeader(HttpHeaders.RETRY_AFTER, "1")
                    .end("zonewarden is overloaded; retry in a second\n");
        }
    }

    private static int charge(HttpServerRequest request) {
        String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
        try {
            return (int) Math.min(MAX_BODY_BYTES, Math.max(MIN_CHARGE_BYTES, Long.parseLong(length)));
        } catch (NumberFormatException unknownLength) {
            return MAX_BODY_BYTES;
        }
    }
}
