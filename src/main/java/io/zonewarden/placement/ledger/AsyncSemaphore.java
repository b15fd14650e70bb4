package io.zonewarden.placement.ledger;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A semaphore that holds no thread: work that finds no free slot is started, in order, as one is released. */
final class AsyncSemaphore {
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int free;

    AsyncSemaphore(int count) {
        free = count;
    }

    void acquireThen(Runnable work) {
        if (takeOrWait(work)) {
            work.run();
        }
    }

    void release() {
        Runnable next = passOn();
        if (next != null) {
            next.run();
        }
    }

    private synchronized boolean takeOrWait(Runnable work) {
        if (free == 0) {
            waiting.add(work);
            return false;
        }
        free--;
        return true;
    }

    private synchronized @Nullable Runnable passOn() {
        if (waiting.isEmpty()) {
            free++;
        }
        return waiting.poll();
    }
}
