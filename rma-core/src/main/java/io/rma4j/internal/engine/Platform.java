package io.rma4j.internal.engine;

import io.rma4j.internal.observer.Observer;
import io.rma4j.transport.Transport;
import org.jspecify.annotations.Nullable;

/**
 * One rank's time, threads and waiting. The engine reaches them in no other way, so that a simulator can run it. Methods
 * that pass time are never called under the progress lock.
 */
public interface Platform {
    /** A limit on {@link #idle} that never expires. */
    long FOREVER = Long.MAX_VALUE;

    long nanoTime();

    /** Returns the most polls that a waiter makes between two rests: at least 1. It also rests after some microseconds. */
    int spins();

    /**
     * Passes time in a wait that has seen nothing happen for {@code idleNanos}. It may return early, and must return
     * soon after a frame arrives, {@link #wake} is called, or {@code limitNanos} pass.
     *
     * @param transport the one whose {@link Transport#await} may be used
     */
    void idle(long idleNanos, long limitNanos, Transport transport);

    /** Does what {@link #idle} does, in a wait that is sure to end with a frame, so that there is no need to look sooner. */
    default void idleUntilFrame(long idleNanos, long limitNanos, Transport transport) {
        idle(idleNanos, limitNanos, transport);
    }

    /** Passes time until {@link #unpark} or the limit, whatever arrives. It may return early. */
    default void park(long limitNanos) {
        pause();
    }

    /** Ends a thread's current or next {@link #park}. */
    default void unpark(Thread thread) {}

    /**
     * Says that callers may stop polling now, so that the background has to look.
     *
     * @param urgent whether work is under way that should go on at once
     */
    default void handOver(boolean urgent) {}

    /** Lets others run, in a call that a program may be spinning on, such as {@code isDone} or {@code sync}. */
    void pause();

    /**
     * Says that this rank's state changed in a way that its other threads may be waiting for. A platform whose {@link
     * #idle} always returns within milliseconds may ignore it.
     */
    default void wake() {}

    /**
     * Returns whether waits and peers are looked at every now and then: heartbeats, warnings, and repeated questions to
     * a late rank. Without that, a wait that can never end goes idle {@link #FOREVER}.
     */
    boolean keepsWatch();

    /** Has {@link Engine#serve} called whenever no caller is polling, until the result is run. */
    Runnable startProgress(Engine engine);

    /** Runs a user's callback soon, on a thread that holds no lock of ours and may block. */
    void execute(Runnable task);

    /** Returns what watches the calls on a context that is being made, or null if nothing does. */
    default @Nullable Observer observerOf(Context context) {
        return null;
    }
}
