package io.zonewarden.scheduler;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.zonewarden.kube.certs.Subject;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jboss.logging.Logger;

/** Carries one HTTP request to the {@link Extender}, and its answer back. */
final class RequestWiring {
    private static final Logger LOG = Logger.getLogger(RequestWiring.class);
    /** A caller that sends or reads more slowly than this loses its connection, and so its share of the budget. */
    private static final Duration DEADLINE = Duration.ofSeconds(15);

    private final Vertx vertx;
    private final Extender extender;
    private final CallMetrics metrics;
    private final Budget budget = new Budget();
    private final WorkerExecutor worker;

    RequestWiring(Vertx vertx, Extender extender, CallMetrics metrics) {
        this.vertx = vertx;
        this.extender = extender;
        this.metrics = metrics;
        // One thread of its own, so that schedulers take none from admission.
        this.worker = vertx.createSharedWorkerExecutor("scheduler-extender", 1);
    }

    void handle(HttpServerRequest request) {
        long start = System.nanoTime();
        long timer =
                vertx.setTimer(DEADLINE.toMillis(), late -> request.connection().close());
        serve(request).onComplete(written -> {
            vertx.cancelTimer(timer);
            metrics.ended(request.response().getStatusCode(), Duration.ofNanos(System.nanoTime() - start));
        });
    }

    private Future<Void> serve(HttpServerRequest request) {
        Call call;
        try {
            call = Call.of(
                    request.method().name(),
                    request.path(),
                    request.getHeader(HttpHeaders.CONTENT_LENGTH),
                    client(request));
            budget.take(call);
        } catch (Refusal refusal) {
            return refuse(request.response(), refusal);
        }
        return body(request, call.bytes())
                .compose(body -> worker.executeBlocking(() -> Buffer.buffer(extender.answer(call, body)), false))
                .compose(
                        answer -> {
                            metrics.answered(call.cluster());
                            return request.response()
                                    .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                                    .end(answer);
                        },
                        failure -> refuse(request.response(), explain(call, failure)))
                .onComplete(written -> budget.release(call));
    }

    /** Into one array of the announced size: a buffer that grows would need twice that. */
    private static Future<byte[]> body(HttpServerRequest request, int length) {
        byte[] body = new byte[length];
        AtomicInteger filled = new AtomicInteger();
        Promise<byte[]> whole = Promise.promise();
        request.handler(chunk -> chunk.getBytes(body, filled.getAndAdd(chunk.length())))
                .exceptionHandler(failure -> whole.tryFail(new Refusal(408, "the body did not arrive whole")))
                .endHandler(end -> whole.tryComplete(body));
        return whole.future();
    }

    private static Subject client(HttpServerRequest request) {
        try {
            return Subject.of((X509Certificate) request.sslSession().getPeerCertificates()[0]);
        } catch (SSLPeerUnverifiedException e) {
            throw new Refusal(403, "present a client certificate");
        }
    }

    private static Refusal explain(Call call, Throwable failure) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        LOG.errorf(failure, "could not answer the scheduler of %s", call.cluster());
        return new Refusal(500, "zonewarden could not decide; its log has the cause");
    }

    private static Future<Void> refuse(HttpServerResponse response, Refusal refusal) {
        LOG.debugf("refused a scheduler with %d: %s", refusal.status(), refusal.getMessage());
        return response.setStatusCode(refusal.status())
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8")
                .end(refusal.getMessage() + "\n");
    }
}
