package io.rma4j.internal.window;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** This rank's right to access one target, in the epochs that name their targets. Any thread may use it. */
final class Grant {
    static final int NONE = 0;

    /** A thread is taking or releasing the lock. */
    static final int CHANGING = 1;

    static final int STARTED = 2;
    static final int SHARED = 3;
    static final int EXCLUSIVE = 4;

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

    void set(int next) {
        STATE.setRelease(this, next);
    }
}
