package io.zonewarden.kube;

import java.util.concurrent.ThreadFactory;

/** Named threads that never hold up an exit. */
public final class Threads {
    private Threads() {}

    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    public static ThreadFactory daemons(String name) {
        return work -> daemon(name, work);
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
