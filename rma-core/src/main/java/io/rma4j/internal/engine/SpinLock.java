package io.rma4j.internal.engine;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * The progress lock, and others whose holder never blocks, so that contenders only spin and yield. It costs one atomic
 * instruction, half of what a queueing lock does. It is not reentrant.
 */
public class SpinLock {
    private static final int SPINS = 64;
    private static final AtomicIntegerFieldUpdater<SpinLock> HELD =
            AtomicIntegerFieldUpdater.newUpdater(SpinLock.class, "held");

    /** Not 0 while the lock is held. Storing 0 releases it with no call, and so works on a full stack. */
    public volatile int held;

    private final Platform platform;
    private volatile boolean wanted;

    public SpinLock(Platform platform) {
        this.platform = platform;
    }

    public final void lock() {
        if (!HELD.compareAndSet(this, 0, 1)) {
            contend();
        }
    }

    public final boolean tryLock() {
        return held == 0 && HELD.compareAndSet(this, 0, 1);
    }

    public final void unlock() {
        // Release: the next holder must see all that this one did.
        HELD.lazySet(this, 0);
    }

    public final Platform platform() {
        return platform;
    }

    /** Returns whether another thread waits for the lock, so that a holder who spins should let go. */
    final boolean isWanted() {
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
