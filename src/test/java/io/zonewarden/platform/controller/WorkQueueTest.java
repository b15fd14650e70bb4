package io.zonewarden.platform.controller;

import static io.zonewarden.testing.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.zonewarden.platform.json.Key;
import io.zonewarden.platform.kube.ApiException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkQueueTest implements Reconciler {
    private static final Key A = new Key("one", "a");
    private static final Key B = new Key("two", "b");

    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final Queue<Key> calls = new ConcurrentLinkedQueue<>();
    private volatile boolean leading = true;
    private final WorkQueue queue = new WorkQueue(this, () -> leading, registry);
    private Function<Key, Result> work = key -> Result.UNCHANGED;

    @AfterEach
    void stop() {
        queue.stop();
    }

    @Test
    void aKeyAddedManyTimesWhileItRunsRunsOnceMoreAndHoldsUpNoOther() {
        CompletableFuture<Result> released = new CompletableFuture<>();
        work = key -> key.equals(A) ? released.join() : Result.UNCHANGED;
        queue.add(A);
        eventually(() -> assertThat(calls).containsExactly(A));
        List.of(A, A, A, B).forEach(key -> queue.add(key));
        eventually(() -> assertThat(calls).containsExactly(A, B));

        released.complete(Result.UPDATED);

        eventually(() -> assertThat(count("updated")).isEqualTo(2));
        assertThat(calls).containsExactly(A, B, A);
    }

    @Test
    void itIsBehindWhileMoreKeysWaitThanItHasWorkers() {
        CompletableFuture<Result> released = new CompletableFuture<>();
        work = key -> released.join();
        List.of("a", "b", "c", "d").forEach(name -> queue.add(A.sibling(name)));
        eventually(() -> assertThat(calls).hasSize(workers()));
        assertThat(queue.isBehind()).isFalse();

        queue.add(B);
        assertThat(queue.isBehind()).isTrue();

        released.complete(Result.UNCHANGED);
        eventually(() -> assertThat(queue.isBehind()).isFalse());
    }

    @Test
    void callsDuringADelayShareItsReconciliationAndALaterCallGetsItsOwn() {
        queue.addAfter(A, Duration.ofDays(1));
        queue.addAfter(A, Duration.ZERO);
        queue.addAfter(B, Duration.ZERO);
        eventually(() -> assertThat(calls).containsExactly(B));

        queue.addAfter(B, Duration.ZERO);

        eventually(() -> assertThat(calls).containsExactly(B, B));
    }

    @Test
    void aFailureIsRetriedAndARecheckComesUnasked() {
        work = key -> switch (calls.size()) {
            case 1 -> throw new ApiException(500, "down");
            case 2 -> throw new ApiException(409, "lost a race");
            case 3 -> Result.UPDATED.recheckAfter(Duration.ofMillis(10));
            default -> Result.UNCHANGED;
        };
        queue.add(A);

        eventually(() -> assertThat(List.of("error", "conflict", "updated", "unchanged"))
                .allMatch(result -> count(result) == 1));
    }

    @Test
    void anErrorIsLoggedCountedAndRetried() {
        Queue<LogRecord> logged = new ConcurrentLinkedQueue<>();
        Logger log = Logger.getLogger(WorkQueue.class.getName());
        log.setFilter(logged::add);
        work = key -> {
            if (calls.size() == 1) {
                throw new StackOverflowError();
            }
            return Result.UNCHANGED;
        };

        queue.add(A);

        eventually(() -> assertThat(count("unchanged")).isEqualTo(1));
        log.setFilter(null);
        assertThat(count("error")).isEqualTo(1);
        assertThat(logged).singleElement().satisfies(line -> {
            assertThat(line.getMessage()).contains("test could not reconcile one/a");
            assertThat(line.getThrown()).isInstanceOf(StackOverflowError.class);
        });
    }

    @Test
    void aFollowerDoesNothingAndSeriesGoWithTheirNamespace() {
        leading = false;
        queue.add(A);
        leading = true;
        queue.add(B);
        eventually(() -> assertThat(count("unchanged")).isEqualTo(1));
        assertThat(calls).containsExactly(B);

        leading = false;
        queue.addAll(List.of(A));
        assertThat(registry.getMeters()).isEmpty();
    }

    private double count(String result) {
        return registry.find("zonewarden.reconciliations").tag("result", result).counters().stream()
                .mapToDouble(counter -> counter.count())
                .sum();
    }

    @Override
    public String name() {
        return "test";
    }

    @Override
    public Collection<Key> keys() {
        return List.of(A, B);
    }

    @Override
    public Result reconcile(Key key) {
        calls.add(key);
        return work.apply(key);
    }
}
