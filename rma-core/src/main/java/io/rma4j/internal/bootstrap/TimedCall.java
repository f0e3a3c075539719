package io.rma4j.internal.bootstrap;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * Runs a blocking call on a thread of its own. Neither an inherited descriptor nor PMIx has a timeout, and an interrupt
 * would close a socket under a virtual thread.
 */
public final class TimedCall {
    /** A call that may block. */
    interface Call<T> {
        T run() throws IOException;
    }

    private TimedCall() {}

    /** Returns the call's result. On expiry it runs {@code cancel}, which ends the call if anything can. */
    static <T> T call(Duration limit, Call<T> call, Runnable cancel) throws IOException {
        FutureTask<T> task = new FutureTask<>(call::run);
        Thread thread = Thread.ofPlatform().name("rma-bootstrap").daemon().start(task);
        if (!join(thread, limit)) {
            cancel.run();
            join(thread, Duration.ofSeconds(1));
            throw new IOException("no answer from the launcher or the other ranks within " + describe(limit)
                    + "; check that every rank has started, or raise rma.join.timeout");
        }
        if (task.state() == FutureTask.State.SUCCESS) {
            return task.resultNow();
        }
        switch (task.exceptionNow()) {
            case IOException e -> throw withCaller(e);
            case RuntimeException e -> throw withCaller(e);
            case Error e -> throw e;
            case Throwable e -> throw new IOException(e);
        }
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
                TimeUnit.NANOSECONDS.timedJoin(thread, end - System.nanoTime());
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
