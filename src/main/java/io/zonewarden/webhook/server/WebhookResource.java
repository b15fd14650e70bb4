package io.zonewarden.webhook.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.runtime.Startup;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.zonewarden.platform.http.Answer;
import io.zonewarden.platform.http.Exchange;
import io.zonewarden.platform.http.RefusedException;
import jakarta.inject.Singleton;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.RestPath;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;
import org.jspecify.annotations.Nullable;

/**
 * The webhook routes. Quarkus REST would buffer a body before any limit saw it, and does not tell when an answer has
 * left, so an {@link Exchange} carries both. The request is suspended, since for an asynchronous return type Quarkus REST
 * would replace the Exchange's handler of a closed connection.
 */
@Path("/")
@Startup
@Singleton
public class WebhookResource {
    private static final Logger LOG = Logger.getLogger(WebhookResource.class);

    private final Vertx vertx;
    private final TlsWiring tls;
    private final ReviewDispatcher webhooks;
    private final GracefulShutdown shutdown;
    private final InFlightLimiter limiter;

    WebhookResource(
            Vertx vertx,
            TlsWiring tls,
            ReviewDispatcher webhooks,
            @Readiness GracefulShutdown shutdown,
            MeterRegistry registry) {
        this.vertx = vertx;
        this.tls = tls;
        this.webhooks = webhooks;
        this.shutdown = shutdown;
        this.limiter = new InFlightLimiter(Runtime.getRuntime().maxMemory(), registry);
    }

    @POST
    @Path("{phase}/{resource}")
    @NonBlocking
    public void review(
            @RestPath String phase,
            @RestPath String resource,
            @RestQuery @Nullable String timeout,
            HttpServerRequest request,
            @Suspended AsyncResponse response) {
        Duration limit = ReviewDispatcher.timeout(timeout);
        ReviewDispatcher.Route route = webhooks.route("/" + phase + "/" + resource);
        // A connection may have been opened for an earlier call, so some time is always taken to be left.
        long waitingSince = System.nanoTime() - Math.min(tls.waitedNanos(request), limit.toNanos() * 4 / 5);
        HttpCaller caller =
                new HttpCaller(new Exchange(vertx, request, limit), limiter.new Charge(), waitingSince, limit);
        shutdown.requestBegan(request);
        answer(route, request, caller)
                .otherwise(WebhookResource::explain)
                .compose(caller.exchange()::send)
                .onComplete(sent -> {
                    caller.charge().release();
                    shutdown.requestEnded();
                    response.resume(RestResponse.noContent());
                });
    }

    private Future<Answer> answer(ReviewDispatcher.Route route, HttpServerRequest request, HttpCaller caller) {
        try {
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
            implements ReviewDispatcher.Caller {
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
