package io.zonewarden.webhook.server;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs the costly steps of TLS handshakes. The API server opens a connection for each call that finds none free, and
 * sends the call over whichever comes free first, so answering on the open ones serves it sooner than opening more.
 */
final class HandshakeQueue implements Executor {
    private record Queued(Runnable step, long sinceNanos) implements Runnable {
        @Override
        public void run() {
            step.run();
        }
    }

    private final BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>();
    private final Executor threads;

    HandshakeQueue(int threadCount) {
        threads = new ThreadPoolExecutor(
                threadCount, threadCount, 0, TimeUnit.SECONDS, queue, new DefaultThreadFactory("tls-handshake", true));
    }

    @Override
    public void execute(Runnable step) {
        threads.execute(new Queued(step, System.nanoTime()));
    }

    /** How long the oldest has waited. A call that arrives now on any connection may have waited as long. */
    long backlogNanos() {
        return queue.peek() instanceof Queued oldest ? System.nanoTime() - oldest.sinceNanos() : 0;
    }
}
