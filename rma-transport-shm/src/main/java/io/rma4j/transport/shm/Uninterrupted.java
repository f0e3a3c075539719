package io.rma4j.transport.shm;

import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs file calls on a short-lived thread that nobody can interrupt. An interrupt closes a {@code FileChannel}, and
 * one during {@code map} also loses the new mapping, so retrying would leak.
 */
abstract class Uninterrupted<T> implements Runnable {
    private @Nullable T result;
    private @Nullable Throwable failure;

    abstract T work() throws IOException;

    @Override
    public final void run() {
        try {
            result = work();
        } catch (Throwable e) {
            failure = e;
        }
    }

    /** Does the work, and returns its result. */
    final T call() throws IOException {
        Thread thread = new Thread(null, this, "rma4j-map", 0, false);
        thread.setDaemon(true);
        thread.start();
        join(thread);
        if (failure instanceof IOException e) {
            throw e;
        } else if (failure instanceof RuntimeException e) {
            throw e;
        } else if (failure instanceof Error e) {
            throw e;
        }
        return Objects.requireNonNull(result);
    }

    private static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
