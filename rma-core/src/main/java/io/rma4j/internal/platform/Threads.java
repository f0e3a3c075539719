package io.rma4j.internal.platform;

import java.time.Duration;

/** Blocks as all our waits do: an interrupt is ignored, and its flag is kept. */
public final class Threads {
    /** A wait of the JDK's, which is called again after each interrupt with the time that is left. */
    public interface Blocking<T> {
        T await(long nanos) throws InterruptedException;
    }

    private Threads() {}

    public static void join(Thread thread) {
        var _ = join(thread, Long.MAX_VALUE);
    }

    /** Returns whether the thread ended within the limit. */
    public static boolean join(Thread thread, long limitNanos) {
        return uninterrupted(limitNanos, nanos -> thread.join(Duration.ofNanos(nanos)));
    }

    public static <T> T uninterrupted(long limitNanos, Blocking<T> wait) {
        boolean interrupted = false;
        long start = System.nanoTime();
        try {
            while (true) {
                try {
                    return wait.await(limitNanos - (System.nanoTime() - start));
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
