package io.rma4j.internal.engine;

import java.time.Duration;

/** Joins threads as all our waits do: an interrupt is ignored, and its flag is kept. */
public final class Threads {
    private Threads() {}

    public static void join(Thread thread) {
        var _ = join(thread, Long.MAX_VALUE);
    }

    /** Returns whether the thread ended within the limit. */
    public static boolean join(Thread thread, long limitNanos) {
        boolean interrupted = false;
        long start = System.nanoTime();
        try {
            while (true) {
                try {
                    return thread.join(Duration.ofNanos(limitNanos - (System.nanoTime() - start)));
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
