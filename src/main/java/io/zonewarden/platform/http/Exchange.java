package io.zonewarden.platform.http;

import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.buffer.impl.BufferImpl;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.Arrays;

/**
 * One HTTP request and its answer, under one deadline. Its futures complete whatever the caller does, so memory that is
 * released on their completion cannot leak. Use it on the request's event loop.
 */
public final class Exchange {
    /** How long a late answer may take to leave, and the rest of a refused body to arrive. */
    private static final long GRACE_MILLIS = 1_000;

    /** A large answer is written in pieces, or TLS would hold a second copy of all of it. */
    private static final int PIECE_BYTES = 256 << 10;

    private final Vertx vertx;
    private final HttpServerRequest request;
    private final HttpServerResponse response;
    private final Promise<Void> received = Promise.promise();
    private final Promise<Void> sent = Promise.promise();
    private byte[] body = new byte[0];
    private int filled;
    private long timer;
    private boolean sending;
    private boolean late;
    private volatile boolean closed;

    public Exchange(Vertx vertx, HttpServerRequest request, Duration timeout) {
        this.vertx = vertx;
        this.request = request;
        this.response = request.response();
        this.timer = vertx.setTimer(Math.max(1, timeout.toMillis()), id -> expire());
        response.closeHandler(ignored -> breakOff());
    }

    /** Whether the caller has hung up, or cancelled this request. Any thread may ask. */
    public boolean isClosed() {
        return closed;
    }

    /**
     * Reads the whole body, or fails with a {@link RefusedException}.
     *
     * @param length as announced, or 0 if it was not
     */
    public Future<byte[]> receive(int length, int limit) {
        body = new byte[length];
        if (request.isEnded()) {
            return Future.succeededFuture(body);
        }
        request.exceptionHandler(failure -> breakOff())
                .handler(chunk -> append(chunk, limit))
                .endHandler(end -> received.tryComplete())
                .resume();
        if (request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
            response.writeContinue();
        }
        return received.future().map(whole -> takeBody());
    }

    /** Completes when the answer has left, and fails if the caller goes away or does not read it in time. */
    public Future<Void> send(Answer answer) {
        sending = true;
        body = new byte[0];
        if (late) {
            hangUpSoon();
        }
        if (closed) {
            sent.tryFail("the caller has gone");
        } else {
            response.setStatusCode(answer.status()).putHeader(HttpHeaders.CONTENT_TYPE, answer.contentType());
            if (answer.status() == 429) {
                response.putHeader(HttpHeaders.RETRY_AFTER, "1");
            }
            if (answer.length() > PIECE_BYTES) {
                response.putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(answer.length()));
            }
            write(answer, 0);
        }
        return sent.future().onComplete(done -> finish());
    }

    private void append(Buffer chunk, int limit) {
        if (received.future().isComplete()) {
            return;
        }
        int needed = filled + chunk.length();
        if (needed > limit) {
            received.tryFail(RefusedException.tooLarge(limit));
            return;
        }
        if (needed > body.length) {
            body = Arrays.copyOf(body, Math.min(limit, 2 * needed));
        }
        chunk.getBytes(body, filled);
        filled = needed;
    }

    /** The request refers to this object until the answer has left, and must not keep the body that long. */
    private byte[] takeBody() {
        byte[] whole = filled == body.length ? body : Arrays.copyOf(body, filled);
        body = new byte[0];
        return whole;
    }

    private void write(Answer answer, int from) {
        int length = Math.min(PIECE_BYTES, answer.length() - from);
        Buffer piece = BufferImpl.buffer(Unpooled.wrappedBuffer(answer.bytes(from, length)));
        boolean last = from + length == answer.length();
        (last ? response.end(piece) : response.write(piece)).onComplete(written -> {
            if (written.failed() || (closed && !last)) {
                sent.tryFail("the caller has gone");
            } else if (last) {
                sent.tryComplete();
            } else {
                write(answer, from + length);
            }
        });
    }

    private void breakOff() {
        closed = true;
        if (!received.future().isComplete()) {
            received.fail(new RefusedException(400, "the body did not arrive whole"));
        }
    }

    private void expire() {
        late = true;
        if (sending) {
            hangUpSoon();
        } else {
            received.tryFail(new RefusedException(408, "the body did not arrive in time"));
        }
    }

    /** The rest of a refused body is discarded, so that a caller who sends it promptly can use the connection again. */
    private void finish() {
        vertx.cancelTimer(timer);
        if (!closed && !request.isEnded()) {
            request.resume();
            if (request.version() != HttpVersion.HTTP_2) {
                vertx.setTimer(GRACE_MILLIS, id -> {
                    if (!request.isEnded()) {
                        hangUp();
                    }
                });
            }
        }
    }

    private void hangUpSoon() {
        timer = vertx.setTimer(GRACE_MILLIS, id -> {
            hangUp();
            sent.tryFail("the answer was not read in time");
        });
    }

    /** Closes the socket below TLS and HTTP, whose own close waits until the caller has read all that was written. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void hangUp() {
        ConnectionBase connection = (ConnectionBase) request.connection();
        if (connection.channel().isOpen()) {
            connection.channel().pipeline().firstContext().close();
        }
    }
}
