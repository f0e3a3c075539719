package io.rma4j.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The lock on all of a rank's messaging state. It costs one atomic instruction, half of what a queueing lock does. Its
 * holder never blocks, so contenders only spin and yield. It is not reentrant.
 */
final class ProgressLock {
    private static final int SPINS = 64;
    private static final VarHandle HELD;

    static {
        try {
            HELD = MethodHandles.lookup().findVarHandle(ProgressLock.class, "held", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final Platform platform;
    private volatile boolean held;
    private volatile boolean wanted;

    ProgressLock(Platform platform) {
        this.platform = platform;
    }

    void lock() {
        if (!HELD.compareAndSet(this, false, true)) {
            contend();
        }
    }

    boolean tryLock() {
        return !held && HELD.compareAndSet(this, false, true);
    }

    void unlock() {
        // Release: the next holder must see all that this one did.
        HELD.setRelease(this, false);
    }

    /** Returns whether another thread waits for the lock, so that a holder who spins should let go. */
    boolean isWanted() {
        return wanted;
    }

    private void contend() {
        for (long spins = 0; !tryLock(); spins++) {
            if (!wanted) {
                wanted = true;
            }
            if (spins < SPINS) {
                Thread.onSpinWait();
            } else {
                platform.pause();
            }
        }
        wanted = false;
    }
}
