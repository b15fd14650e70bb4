package io.zonewarden.testing;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** An HTTPS proxy on loopback. It deals each path's requests out to its backends in turn, and injects faults. */
public final class Proxy implements AutoCloseable {
    public sealed interface Fault {}

    /** Answers in the backend's place. */
    public record Answer(int status, String body) implements Fault {}

    /** Holds back every part of the response for this long. */
    public record Delay(Duration duration) implements Fault {}

    /** Passes the headers on, and nothing after them. */
    public record Silence() implements Fault {}

    private final Vertx vertx = Vertx.vertx();
    private final int port = Subprocess.freePort();
    private final Map<String, Integer> lock = new ConcurrentHashMap<>();
    private final Queue<String> requests = new ConcurrentLinkedQueue<>();
    private final Map<HttpServerResponse, String> open = new ConcurrentHashMap<>();
    private final AtomicBoolean busy = new AtomicBoolean();
    private final HttpClient client;
    private volatile List<String> backends;
    private volatile Function<String, Optional<Fault>> faults = request -> Optional.empty();

    /** It serves the certificate, and trusts it in its backends. */
    public Proxy(LoopbackCertificate certificate, String... backendUrls) {
        backends = List.of(backendUrls);
        Buffer pem = Buffer.buffer(certificate.certificate());
        client = vertx.createHttpClient(
                new HttpClientOptions().setMaxPoolSize(200).setTrustOptions(new PemTrustOptions().addCertValue(pem)));
        PemKeyCertOptions identity =
                new PemKeyCertOptions().addCertValue(pem).addKeyValue(Buffer.buffer(certificate.key()));
        await(vertx.createHttpServer(
                        new HttpServerOptions().setSsl(true).setUseAlpn(false).setKeyCertOptions(identity))
                .requestHandler(request -> request.body().onSuccess(body -> handle(request, body)))
                .listen(port, "127.0.0.1"));
    }

    public String url() {
        return "https://127.0.0.1:" + port;
    }

    public void sendTo(String... backendUrls) {
        backends = List.of(backendUrls);
    }

    /**
     * Applies a fault to the requests whose "METHOD /path?query" matches, in place of any earlier fault. Matching
     * requests that are open are cut, so that they come again and meet it.
     */
    public void inject(String pattern, Fault fault) {
        faults = request -> Optional.of(fault).filter(any -> request.matches(pattern));
        open.forEach((response, request) -> {
            if (request.matches(pattern)) {
                response.reset();
            }
        });
    }

    /** Answers the next request with 429, and asks for it again in a second. */
    public void turnAwayOnce() {
        busy.set(true);
    }

    public void heal() {
        faults = request -> Optional.empty();
    }

    /** How many requests so far matched. */
    public long count(String pattern) {
        return requests.stream().filter(request -> request.matches(pattern)).count();
    }

    @Override
    public void close() {
        await(vertx.close());
    }

    private void handle(HttpServerRequest request, Buffer body) {
        String line = request.method() + " " + request.uri();
        requests.add(line);
        Optional<Fault> fault = faults.apply(line);
        HttpServerResponse response = request.response();
        if (busy.getAndSet(false)) {
            response.setStatusCode(429).putHeader("Retry-After", "1").end();
            return;
        }
        if (fault.orElse(null) instanceof Answer answer) {
            response.setStatusCode(answer.status()).end(answer.body());
            return;
        }
        List<String> current = backends;
        RequestOptions options = new RequestOptions()
                .setMethod(request.method())
                .setAbsoluteURI(
                        current.get(lock.merge(request.path(), 1, Integer::sum) % current.size()) + request.uri())
                .setHeaders(request.headers());
        open.put(response, line);
        response.endHandler(ended -> open.remove(response));
        client.request(options)
                .compose(forwarded -> forwarded.send(body))
                .onSuccess(answer -> relay(answer, response, fault))
                .onFailure(failure -> response.reset());
    }

    private void relay(HttpClientResponse answer, HttpServerResponse response, Optional<Fault> fault) {
        response.setStatusCode(answer.statusCode()).headers().setAll(answer.headers());
        response.headers().remove("Content-Length");
        response.setChunked(true).write("");
        answer.exceptionHandler(failure -> response.reset());
        if (fault.orElse(null) instanceof Delay delay) {
            long millis = delay.duration().toMillis();
            answer.handler(chunk -> vertx.setTimer(millis, timer -> response.write(chunk)));
            answer.endHandler(ended -> vertx.setTimer(millis + 20, timer -> response.end()));
        } else if (fault.isEmpty()) {
            answer.handler(response::write).endHandler(ended -> response.end());
        }
    }

    private static void await(Future<?> future) {
        future.toCompletionStage().toCompletableFuture().join();
    }
}
