package io.rma4j.internal.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The progress lock, and others whose holder never blocks, so that contenders only spin and yield. It costs one atomic
 * instruction, half of what a queueing lock does. It is not reentrant.
 */
public final class SpinLock {
    private static final int SPINS = 64;
    private static final VarHandle HELD;

    static {
        try {
            HELD = MethodHandles.lookup().findVarHandle(SpinLock.class, "held", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final Platform platform;
    private volatile boolean held;
    private volatile boolean wanted;

    public SpinLock(Platform platform) {
        this.platform = platform;
    }

    public void lock() {
        if (!HELD.compareAndSet(this, false, true)) {
            contend();
        }
    }

    public boolean tryLock() {
        return !held && HELD.compareAndSet(this, false, true);
    }

    public void unlock() {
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
