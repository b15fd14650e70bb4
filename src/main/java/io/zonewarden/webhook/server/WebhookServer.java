package io.zonewarden.webhook.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.zonewarden.platform.http.Answer;
import io.zonewarden.platform.http.Exchange;
import io.zonewarden.platform.http.RefusedException;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;

/** Answers every request on the webhook port: sets memory aside, reads the body, and sends what the rule decides. */
@Singleton
class WebhookServer {
    private static final Logger LOG = Logger.getLogger(WebhookServer.class);

    /** Ahead of Quarkus's own handlers, whose refusals would bypass our accounting. */
    private static final int PRIORITY = 100;

    private final Vertx vertx;
    private final TlsWiring tls;
    private final WebhookResource webhooks;
    private final GracefulShutdown shutdown;
    private final InFlightLimiter limiter;

    WebhookServer(
            Vertx vertx,
            TlsWiring tls,
            WebhookResource webhooks,
            @Readiness GracefulShutdown shutdown,
            MeterRegistry registry) {
        this.vertx = vertx;
        this.tls = tls;
        this.webhooks = webhooks;
        this.shutdown = shutdown;
        this.limiter = new InFlightLimiter(Runtime.getRuntime().maxMemory(), registry);
    }

    void register(@Observes Filters filters) {
        filters.register(context -> handle(context.request()), PRIORITY);
    }

    void handle(HttpServerRequest request) {
        Duration timeout;
        try {
            timeout = WebhookResource.timeout(request.getParam("timeout"));
        } catch (RefusedException refused) {
            new Exchange(vertx, request, Duration.ZERO).send(refused.answer());
            return;
        }
        // A connection may have been opened for an earlier call, so some time is always taken to be left.
        long waitingSince = System.nanoTime() - Math.min(tls.waitedNanos(request), timeout.toNanos() * 4 / 5);
        HttpCaller caller =
                new HttpCaller(new Exchange(vertx, request, timeout), limiter.new Charge(), waitingSince, timeout);
        shutdown.requestBegan(request);
        answer(request, caller)
                .otherwise(WebhookServer::explain)
                .compose(caller.exchange()::send)
                .onComplete(sent -> {
                    caller.charge().release();
                    shutdown.requestEnded();
                });
    }

    private Future<Answer> answer(HttpServerRequest request, HttpCaller caller) {
        try {
            WebhookResource.Route route = webhooks.route(request.path());
            if (!request.method().equals(HttpMethod.POST)) {
                throw new RefusedException(405, "use POST");
            }
            // Netty has checked that it is a number.
            String announced = request.getHeader(HttpHeaders.CONTENT_LENGTH);
            long length = announced == null ? InFlightLimiter.MAX_BODY_BYTES : Long.parseLong(announced);
            if (length > InFlightLimiter.MAX_BODY_BYTES) {
                throw RefusedException.tooLarge(InFlightLimiter.MAX_BODY_BYTES);
            }
            caller.charge().raiseTo((int) length);
            return caller.exchange()
                    .receive(announced == null ? 0 : (int) length, InFlightLimiter.MAX_BODY_BYTES)
                    .compose(body -> onEventLoop(webhooks.answer(route, body, caller)));
        } catch (RuntimeException refused) {
            return Future.failedFuture(refused);
        }
    }

    private Future<Answer> onEventLoop(CompletableFuture<Answer> answer) {
        return answer.isDone()
                ? Future.succeededFuture(answer.join())
                : Future.fromCompletionStage(answer, vertx.getOrCreateContext());
    }

    private static Answer explain(Throwable failure) {
        if (failure instanceof RefusedException refused) {
            return refused.answer();
        }
        LOG.error("could not answer a request", failure);
        return Answer.text(500, "zonewarden could not answer; its log has the cause");
    }

    private record HttpCaller(Exchange exchange, InFlightLimiter.Charge charge, long waitingSince, Duration timeout)
            implements WebhookResource.Caller {
        @Override
        public Duration timeLeft() {
            return exchange.isClosed() ? Duration.ZERO : timeout.minusNanos(System.nanoTime() - waitingSince);
        }

        @Override
        public void makeRoomFor(Answer answer) {
            charge.raiseTo(answer.length());
        }
    }
}
