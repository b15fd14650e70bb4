package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.zonewarden.platform.json.Key;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TenantVisitsTest {
    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    private final TenantVisits visits = new TenantVisits(now::get);
    private final Semaphore hang = new Semaphore(0);
    private final AtomicInteger ended = new AtomicInteger();

    @AfterEach
    void release() {
        hang.release(1_000);
        visits.close();
    }

    @Test
    void aTenantWhoseClustersAllHangDelaysANeighbourByOneSecond() {
        submitHanging(300);
        AtomicInteger answered = new AtomicInteger();
        IntStream.range(0, 50).forEach(i -> visits.submit(new Key("neighbour", "c" + i), answered::incrementAndGet));

        pass(1);
        eventually(() -> assertThat(answered).hasPositiveValue());

        eventually(() -> {
            pass(1);
            assertThat(List.of(answered.get(), hang.getQueueLength())).containsExactly(50, 128);
        });
    }

    @Test
    void thoseThatHungBeforeGoAfterTheOthersOfTheirNamespace() {
        submitHanging(24);
        eventually(() -> assertThat(hang.getQueueLength()).isEqualTo(24));
        pass(20);
        hang.release(24);
        eventually(() -> assertThat(visits.isIdle()).isTrue());

        Semaphore busy = new Semaphore(0);
        IntStream.range(0, 24).forEach(i -> visits.submit(new Key("other", "c" + i), busy::acquireUninterruptibly));
        submitHanging(24);
        visits.submit(new Key("tenant", "prompt"), () -> ended.set(-1));
        busy.release();

        eventually(() -> assertThat(ended).hasValue(-1));
        busy.release(24);
    }

    private void submitHanging(int count) {
        IntStream.range(0, count).forEach(i -> visits.submit(new Key("tenant", "c" + i), hang::acquireUninterruptibly));
    }

    private void pass(int seconds) {
        now.updateAndGet(time -> time.plusSeconds(seconds));
        visits.startDue();
    }
}
