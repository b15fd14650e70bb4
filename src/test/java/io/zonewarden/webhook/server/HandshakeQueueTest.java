package io.zonewarden.webhook.server;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.kube.Threads;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HandshakeQueueTest {
    @Test
    void theBacklogIsTheWaitOfTheOldestStepThatHasNotBegun() {
        HandshakeQueue queue = new HandshakeQueue(1);
        CompletableFuture<Void> slow = new CompletableFuture<>();
        queue.execute(slow::join);
        assertThat(queue.backlogNanos()).isZero();

        queue.execute(() -> {});
        long queued = System.nanoTime();
        Threads.sleep(5);
        queue.execute(() -> {});
        long waited = System.nanoTime() - queued;
        assertThat(queue.backlogNanos()).isGreaterThanOrEqualTo(waited);

        slow.complete(null);
        eventually(() -> assertThat(queue.backlogNanos()).isZero());
    }
}
