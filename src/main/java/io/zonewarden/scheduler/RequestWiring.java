package io.zonewarden.scheduler;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.zonewarden.platform.certs.Subject;
import io.zonewarden.platform.http.Answer;
import io.zonewarden.platform.http.Exchange;
import io.zonewarden.platform.http.RefusedException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jboss.logging.Logger;

/** Carries one HTTP request to the {@link Extender}, and its answer back. */
final class RequestWiring {
    private static final Logger LOG = Logger.getLogger(RequestWiring.class);
    /** A second after this, a caller that is still sending or reading has lost its connection and its memory. */
    private static final Duration DEADLINE = Duration.ofSeconds(14);

    /** The code that proxies record for a caller who did not take its answer. */
    private static final int NOT_DELIVERED = 499;

    private final Vertx vertx;
    private final Extender extender;
    private final CallMetrics metrics;
    private final MemoryLimiter limiter = new MemoryLimiter();
    private final WorkerExecutor worker;

    RequestWiring(Vertx vertx, Extender extender, CallMetrics metrics) {
        this.vertx = vertx;
        this.extender = extender;
        this.metrics = metrics;
        metrics.measure(limiter);
        // One thread of its own, so that schedulers take none from admission.
        this.worker = vertx.createSharedWorkerExecutor("scheduler-extender", 1);
    }

    void handle(HttpServerRequest request) {
        long start = System.nanoTime();
        Exchange exchange = new Exchange(vertx, request, DEADLINE);
        serve(request, exchange).onComplete(sent -> {
            int status = sent.succeeded() ? request.response().getStatusCode() : NOT_DELIVERED;
            metrics.ended(status, Duration.ofNanos(System.nanoTime() - start));
        });
    }

    private Future<Void> serve(HttpServerRequest request, Exchange exchange) {
        ExtenderCall call;
        MemoryLimiter.Charge charge;
        try {
            call = ExtenderCall.of(
                    request.method().name(),
                    request.path(),
                    request.getHeader(HttpHeaders.CONTENT_LENGTH),
                    client(request));
            charge = limiter.take(call);
        } catch (RefusedException refusal) {
            return exchange.send(refuse(refusal));
        }
        return exchange.receive(call.bytes(), call.bytes())
                .compose(body -> worker.executeBlocking(() -> answer(call, body, charge), false))
                .onSuccess(answer -> metrics.answered(call.cluster()))
                .otherwise(failure -> refuse(explain(call, failure)))
                .compose(exchange::send)
                .onComplete(sent -> charge.release());
    }

    private Answer answer(ExtenderCall call, byte[] body, MemoryLimiter.Charge charge) {
        Answer answer = Answer.json(extender.answer(call, body));
        charge.raiseTo(answer.length());
        return answer;
    }

    private static Subject client(HttpServerRequest request) {
        try {
            return Subject.of((X509Certificate) request.sslSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException e) {
            throw new RefusedException(403, "present a client certificate");
        }
    }

    private static RefusedException explain(ExtenderCall call, Throwable failure) {
        if (failure instanceof RefusedException refusal) {
            return refusal;
        }
        LOG.errorf(failure, "could not answer the scheduler of %s", call.cluster());
        return new RefusedException(500, "zonewarden could not decide; its log has the cause");
    }

    private static Answer refuse(RefusedException refusal) {
        LOG.debugf("refused a scheduler with %d: %s", refusal.status(), refusal.getMessage());
        return refusal.answer();
    }
}
