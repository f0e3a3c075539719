package io.rma4j.internal.window;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** This rank's right to access one target, in the epochs that name their targets. Any thread may use it. */
final class Grant {
    static final int NONE = 0;

    /** A thread is taking or releasing the lock. */
    static final int CHANGING = 1;

    /** A thread is queued for the lock, and will look whether the window was closed meanwhile. */
    static final int WAITING = 2;

    static final int STARTED = 3;
    static final int SHARED = 4;
    static final int EXCLUSIVE = 5;

    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(Grant.class, "state", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** What the thread that is taking a mapped lock waits for. */
    long ticket;

    boolean wantsExclusive;

    private volatile int state;

    int state() {
        return state;
    }

    boolean allowsAccess() {
        return state >= STARTED;
    }

    boolean isLocked() {
        return state >= SHARED;
    }

    /** Takes the sole right to change the state, if it is {@code from}. */
    boolean claim(int from) {
        return STATE.compareAndSet(this, from, CHANGING);
    }

    /** Sets the state before any later load of this thread's, as {@link #set} need not. */
    void publish(int next) {
        state = next;
    }

    void set(int next) {
        STATE.setRelease(this, next);
    }
}
