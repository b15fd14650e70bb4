package io.zonewarden.platform.kube;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A response's body as it arrives, under one deadline. The client's own timeouts end with the headers. */
final class ResponseStream extends InputStream {
    private static final int CHUNKS_AHEAD = 16;
    private static final String NO_ANSWER = "no answer in time";

    private sealed interface Arrival {}

    private record Chunk(ByteBuffer bytes) implements Arrival {}

    private record End(@Nullable Throwable failure) implements Arrival {}

    private final BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
    private final long deadlineNanos;
    private final HttpResponse<AsyncBody> response;
    private ByteBuffer current = ByteBuffer.allocate(0);
    private boolean ended;

    @SuppressWarnings("FutureReturnValueIgnored")
    ResponseStream(HttpClient client, HttpRequest request, Duration timeout) throws IOException {
        deadlineNanos = System.nanoTime() + timeout.toNanos();
        CompletableFuture<HttpResponse<AsyncBody>> headers =
                client.consumeBytes(request, (chunks, body) -> chunks.forEach(chunk -> arrivals.add(new Chunk(chunk))));
        try {
            response = headers.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw failure(e);
        } catch (TimeoutException e) {
            headers.thenAccept(late -> late.body().cancel());
            throw new InterruptedIOException(NO_ANSWER);
        } catch (InterruptedException e) {
            headers.thenAccept(late -> late.body().cancel());
            throw interrupted();
        }
        response.body().done().whenComplete((done, failure) -> arrivals.add(new End(failure)));
        for (int i = 0; i < CHUNKS_AHEAD; i++) {
            response.body().consume();
        }
    }

    int code() {
        return response.code();
    }

    InputStream content() throws IOException {
        return "gzip".equals(response.header("Content-Encoding")) ? new GZIPInputStream(this, 32 << 10) : this;
    }

    List<String> warnings() {
        return response.headers("Warning");
    }

    /** The pause after which an overloaded server asks to be tried again. As in client-go, only seconds count. */
    Optional<Duration> retryAfter() {
        return Optional.ofNullable(response.header("Retry-After"))
                .filter(seconds -> (code() == 429 || code() >= 500) && seconds.matches("\\d{1,9}"))
                .map(seconds -> Duration.ofSeconds(Long.parseLong(seconds)));
    }

    @Override
    public int read() throws IOException {
        return fill() ? current.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, current.remaining());
        current.get(target, offset, count);
        return count;
    }

    /** An unfinished response is cancelled, which also drops a connection that has gone silent. */
    @Override
    public void close() {
        if (!ended) {
            response.body().cancel();
        }
    }

    private boolean fill() throws IOException {
        while (!ended && !current.hasRemaining()) {
            Arrival arrival = next();
            if (arrival instanceof Chunk chunk) {
                current = chunk.bytes();
                response.body().consume();
            } else if (arrival instanceof End end && end.failure() != null) {
                throw failure(end.failure());
            } else {
                ended = true;
            }
        }
        return !ended;
    }

    private Arrival next() throws IOException {
        try {
            long left = deadlineNanos - System.nanoTime();
            Arrival arrival = left > 0 ? arrivals.poll(left, TimeUnit.NANOSECONDS) : null;
            if (arrival == null) {
                throw new InterruptedIOException("the answer did not end in time");
            }
            return arrival;
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    /** Why a request got no answer. */
    static String describe(Throwable failure) {
        Throwable root = failure;
        boolean untrusted = false;
        while (root.getCause() != null) {
            root = root.getCause();
            untrusted |= root instanceof CertificateException;
        }
        if (root instanceof TimeoutException) {
            return NO_ANSWER;
        }
        String reason = root.getMessage() == null ? root.toString() : root.getMessage();
        return untrusted ? "the server's certificate is not trusted: " + reason : reason;
    }

    private static IOException failure(Throwable failure) {
        return new IOException(describe(failure), failure);
    }

    private static IOException interrupted() {
        Thread.currentThread().interrupt();
        return new InterruptedIOException("interrupted");
    }
}
