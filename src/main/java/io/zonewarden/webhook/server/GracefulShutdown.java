package io.zonewarden.webhook.server;

import io.quarkus.runtime.ShutdownDelayInitiatedEvent;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/**
 * Moves callers away after SIGTERM, and lets them close their own connections. It replaces
 * {@code quarkus.shutdown.timeout}, whose filter closes an HTTP/2 connection while the caller may still be writing to
 * it, which costs the caller an answer that it has yet to read.
 */
@Singleton
@Readiness
class GracefulShutdown implements HealthCheck {
    private static final Logger LOG = Logger.getLogger(GracefulShutdown.class);
    private static final Duration IN_FLIGHT_LIMIT = Duration.ofSeconds(15);
    /** A GOAWAY that names this stream refuses none that is already on its way (RFC 9113, section 6.8). */
    private static final int HIGHEST_STREAM_ID = Integer.MAX_VALUE;

    private final Duration period;
    /** The requests in flight, plus one until the drain period is over. */
    private final AtomicInteger pending = new AtomicInteger(1);

    private final CountDownLatch released = new CountDownLatch(1);
    private volatile boolean draining;

    GracefulShutdown(Environment environment) {
        this.period = RunMode.current() == RunMode.SERVE
                ? Duration.ofSeconds(
                        environment.integer("ZONEWARDEN_DRAIN_SECONDS", 0, 600).orElse(5))
                : Duration.ZERO;
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("not draining").status(!draining).build();
    }

    void drain(@Observes ShutdownDelayInitiatedEvent event) throws InterruptedException {
        draining = true;
        Thread.sleep(period.toMillis());
        int inFlight = release();
        if (inFlight > 0) {
            LOG.infof("waiting for requests in flight: %d", inFlight);
        }
        if (!released.await(IN_FLIGHT_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
            LOG.warnf("stopping with requests still in flight: %d", pending.get());
        }
    }

    void requestBegan(HttpServerRequest request) {
        pending.incrementAndGet();
        if (draining) {
            askToReconnect(request);
        }
    }

    void requestEnded() {
        release();
    }

    private int release() {
        int left = pending.decrementAndGet();
        if (left == 0) {
            released.countDown();
        }
        return left;
    }

    private static void askToReconnect(HttpServerRequest request) {
        if (request.version() == HttpVersion.HTTP_2) {
            request.connection().goAway(0, HIGHEST_STREAM_ID);
        } else {
            request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        }
    }
}
