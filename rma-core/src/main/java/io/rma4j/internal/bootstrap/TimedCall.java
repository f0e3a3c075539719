package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a blocking call on a thread of its own. Neither an inherited descriptor nor PMIx has a timeout, and an interrupt
 * would close a socket under a virtual thread.
 */
public abstract class TimedCall<T> implements Runnable {
    private @Nullable T result;
    private @Nullable Throwable failure;

    TimedCall() {}

    abstract T call() throws IOException;

    /** Ends a call that has run out of time, if anything can. */
    void cancel() {}

    @Override
    public final void run() {
        try {
            result = call();
        } catch (Throwable e) {
            failure = e;
        }
    }

    /** Makes the call, and returns its result. */
    final T within(Duration limit) throws IOException {
        Thread thread = new Thread(null, this, "rma-bootstrap", 0, false);
        thread.setDaemon(true);
        long start = System.nanoTime();
        thread.start();
        // A socket has the same limit, and may notice first that the time is up.
        if (!join(thread, limit) || (failure instanceof IOException && System.nanoTime() - start >= limit.toNanos())) {
            cancel();
            join(thread, Duration.ofSeconds(1));
            throw new IOException("no answer from the launcher or the other ranks within " + describe(limit)
                    + "; check that every rank has started, or raise rma.join.timeout");
        }
        if (failure instanceof IOException e) {
            throw withCaller(e);
        } else if (failure instanceof RuntimeException e) {
            throw withCaller(e);
        } else if (failure instanceof Error e) {
            throw e;
        }
        return Objects.requireNonNull(result);
    }

    /** The thread is ours, so the stack that helps the user is the caller's. */
    private static <E extends Exception> E withCaller(E failure) {
        failure.setStackTrace(new Throwable().getStackTrace());
        return failure;
    }

    /** Waits for a thread to end, and returns whether it has. An interrupt is ignored and its flag kept. */
    public static boolean join(Thread thread, Duration limit) {
        long end = System.nanoTime() + limit.toNanos();
        boolean interrupted = false;
        while (thread.isAlive() && end - System.nanoTime() > 0) {
            try {
                thread.join(Math.max(1, (end - System.nanoTime()) / 1_000_000));
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    static String describe(Duration time) {
        return time.toMillis() < 10_000 ? time.toMillis() + " ms" : time.toSeconds() + " s";
    }
}
