package io.rma4j.internal.window.route;

import java.util.concurrent.atomic.AtomicInteger;

/** Where this rank stands with one other in the epochs that name their targets. Any thread may use its methods. */
public final class EpochState {
    public static final int NONE = 0;

    /** A thread is taking or releasing the lock. */
    public static final int CHANGING = 1;

    /** A thread is queued for the lock, and will look whether the window was closed meanwhile. */
    public static final int WAITING = 2;

    public static final int STARTED = 3;
    public static final int SHARED = 4;
    public static final int EXCLUSIVE = 5;

    // How often this rank has named the other in post and in start. Like the two below, they need the progress lock.
    public long posted;
    public long started;

    /** The number of the last list of ranks that named the other, which shows a rank that is named twice. */
    public long lastNamed;

    /** How many of this rank's writes to the other have been counted by fences. */
    public long fencedWrites;

    private final AtomicInteger state = new AtomicInteger();

    public int state() {
        return state.get();
    }

    public boolean allowsAccess() {
        return state() >= STARTED;
    }

    public boolean isLocked() {
        return state() >= SHARED;
    }

    /** Takes the sole right to change the state, if it is {@code from}. */
    public boolean claim(int from) {
        return state.compareAndSet(from, CHANGING);
    }

    /** Sets the state before any later load of this thread's, as {@link #set} need not. */
    public void publish(int next) {
        state.set(next);
    }

    public void set(int next) {
        state.setRelease(next);
    }
}
