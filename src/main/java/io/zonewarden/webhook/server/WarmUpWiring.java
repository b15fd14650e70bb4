package io.zonewarden.webhook.server;

import io.quarkus.runtime.ImageMode;
import io.quarkus.runtime.Startup;
import io.quarkus.vertx.http.HttpsServerStart;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.config.RunMode;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/**
 * Keeps a JVM unready while it calls its own webhook port, so that TLS and HTTP are compiled before a burst arrives. A
 * handshake costs several times as much until then. The path is no webhook's, so nothing is decided or counted.
 */
@Startup
@Singleton
@Readiness
class WarmUpWiring implements HealthCheck {
    private static final int CONNECTIONS = 500;
    private static final long PAUSE_AFTER_FAILURE_MILLIS = 100;

    private final Vertx vertx;
    private final Duration limit;
    private volatile boolean warm;

    WarmUpWiring(Vertx vertx, Environment environment) {
        this.vertx = vertx;
        this.limit = Duration.ofSeconds(
                environment.integer("ZONEWARDEN_WARM_UP_SECONDS", 0, 60).orElse(5));
        this.warm = limit.isZero()
                || RunMode.current() != RunMode.SERVE
                || ImageMode.current().isNativeImage();
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("warm").status(warm).build();
    }

    void start(@ObservesAsync HttpsServerStart server) throws UnknownHostException {
        if (warm) {
            return;
        }
        vertx.setTimer(limit.toMillis(), id -> warm = true);
        InetAddress bound = InetAddress.getByName(server.options().getHost());
        // It sends nothing, and ignores the answer, so it need not check our own certificate.
        HttpClientOptions options = new HttpClientOptions()
                .setDefaultHost((bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound).getHostAddress())
                .setDefaultPort(server.options().getPort())
                .setSsl(true)
                .setTrustAll(true)
                .setVerifyHost(false);
        vertx.runOnContext(now -> connect(options, CONNECTIONS));
    }

    /** With a new client each time, as one that is used again would resume its session and skip the signature. */
    private void connect(HttpClientOptions options, int remaining) {
        if (warm || remaining == 0) {
            warm = true;
            return;
        }
        HttpClient client = vertx.createHttpClient(options);
        post(client).compose(first -> post(client)).onComplete(answered -> {
            client.close();
            if (answered.succeeded()) {
                connect(options, remaining - 1);
            } else {
                // There is no certificate yet, or the port demands one of its callers.
                vertx.setTimer(PAUSE_AFTER_FAILURE_MILLIS, id -> connect(options, remaining));
            }
        });
    }

    private static Future<?> post(HttpClient client) {
        return client.request(HttpMethod.POST, "/warm/up?timeout=10s")
                .compose(request -> request.send("{}").compose(HttpClientResponse::body));
    }
}
