package io.zonewarden.webhook.server;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.DelegatingSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.quarkus.arc.Unremovable;
import io.quarkus.vertx.http.HttpServerOptionsCustomizer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.core.spi.tls.DefaultSslContextFactory;
import io.vertx.core.spi.tls.SslContextFactory;
import jakarta.inject.Singleton;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/**
 * Moves the webhook port's TLS handshakes off the event loops, and times them. In a burst the API server opens hundreds
 * of connections at once, and its timeout runs while they queue.
 */
@Singleton
@Unremovable
class TlsWiring implements HttpServerOptionsCustomizer {
    /** They get at most half of the processors. */
    private final HandshakeQueue handshakes =
            new HandshakeQueue(Math.max(1, Runtime.getRuntime().availableProcessors() / 2));

    @Override
    public void customizeHttpsServer(HttpServerOptions options) {
        options.setSslEngineOptions(new EngineOptions().setPooledHeapBuffers(true));
    }

    /** How long the caller may have waited for a connection before it could send this request. */
    long waitedNanos(HttpServerRequest request) {
        TimedHandler handler =
                ((ConnectionBase) request.connection()).channel().pipeline().get(TimedHandler.class);
        return Math.max(handshakes.backlogNanos(), handler == null ? 0 : handler.takeHandshakeNanos());
    }

    private final class EngineOptions extends JdkSSLEngineOptions {
        @Override
        public JdkSSLEngineOptions copy() {
            return this;
        }

        @Override
        public SslContextFactory sslContextFactory() {
            return new DefaultSslContextFactory(SslProvider.JDK, false) {
                @Override
                public SslContext create() throws SSLException {
                    return new TimedContext(super.create());
                }
            };
        }
    }

    private final class TimedContext extends DelegatingSslContext {
        TimedContext(SslContext context) {
            super(context);
        }

        @Override
        protected SslHandler newHandler(ByteBufAllocator buffers, String host, int port, boolean later, Executor own) {
            return new TimedHandler(newEngine(buffers, host, port), handshakes);
        }

        @Override
        protected void initEngine(SSLEngine engine) {}
    }

    private static final class TimedHandler extends SslHandler {
        private long handshakeNanos;

        @SuppressWarnings("FutureReturnValueIgnored")
        TimedHandler(SSLEngine engine, Executor handshakes) {
            super(engine, handshakes);
            long accepted = System.nanoTime();
            handshakeFuture().addListener(done -> handshakeNanos = System.nanoTime() - accepted);
        }

        long takeHandshakeNanos() {
            long taken = handshakeNanos;
            handshakeNanos = 0;
            return taken;
        }
    }
}
