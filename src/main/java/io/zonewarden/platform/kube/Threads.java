package io.zonewarden.platform.kube;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import org.jboss.logging.Logger;

/** Named threads that never hold up an exit. */
public final class Threads {
    private Threads() {}

    /** For a loop that the service cannot do without. If it dies, so does the process, and Kubernetes restarts it. */
    public static Thread essential(String name, Runnable loop) {
        Thread thread = daemons(name).newThread(loop);
        thread.setUncaughtExceptionHandler((dead, failure) -> {
            try {
                Logger.getLogger(Threads.class).fatal("exiting, as the thread " + name + " died", failure);
            } finally {
                Runtime.getRuntime().halt(2);
            }
        });
        return thread;
    }

    public static ThreadFactory daemons(String name) {
        return work -> {
            Thread thread = new Thread(work, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** The results in the items' order. One at a time, the work is done on this thread. */
    public static <T, R> List<R> inParallel(String name, int atOnce, List<T> items, Function<T, R> work) {
        if (atOnce == 1) {
            return items.stream().map(work).toList();
        }
        ExecutorService threads = Executors.newFixedThreadPool(atOnce, daemons(name));
        try {
            return items.stream()
                    .map(item -> CompletableFuture.supplyAsync(() -> work.apply(item), threads))
                    .toList()
                    .stream()
                    .map(CompletableFuture::join)
                    .toList();
        } finally {
            threads.shutdownNow();
        }
    }

    /** Returns early when interrupted, and leaves the interrupt for the caller's loop to see. */
    public static void sleep(long millis) {
        try {
            Thread.sleep(Math.max(0, millis));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
