package io.rma4j.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The spin locks that make accumulates on one rank's memory atomic, for that rank, its handlers and mapped peers alike.
 * Hardware atomics would race with bulk loops. A stripe is only ever tried, and held for one bounded piece of work, so
 * that a caller can look for a dead holder between tries.
 */
public final class Stripes {
    private static final int COUNT = 16;
    private static final int MOST_SPINS = 128;
    private static final int SPACING = 128;
    private static final int BLOCK_SHIFT = 15;
    /** One stripe guards this many adjacent bytes, from a multiple of it. */
    static final long BLOCK = 1L << BLOCK_SHIFT;

    private static final VarHandle WORD = JAVA_INT.varHandle();

    /** The size of the locks' memory. */
    public static final int BYTES = COUNT * SPACING;

    private final MemorySegment locks;

    /** Uses the first {@link #BYTES} of zeroed memory. */
    public Stripes(MemorySegment locks) {
        this.locks = locks;
    }

    public MemorySegment memory() {
        return locks;
    }

    /** Tries to lock the stripe that guards an offset in the window. */
    public boolean tryLock(long offset) {
        return tryLock(locks, offset);
    }

    /** For a caller that keeps the {@link #memory} at hand, to spare a load that all else waits for. */
    public static boolean tryLock(MemorySegment locks, long offset) {
        return WORD.compareAndSet(locks, stripe(offset), 0, 1);
    }

    /** Returns how many stripes guard the bytes from one offset to another, both included. */
    static int countBetween(long lowest, long highest) {
        return (int) Math.min(COUNT, (highest >>> BLOCK_SHIFT) - (lowest >>> BLOCK_SHIFT) + 1);
    }

    /** Tries to lock several stripes from an offset on: all or none. It waits for each for a bounded time only. */
    boolean tryLock(long offset, int count) {
        for (int held = 0, spins = 0; held < count; ) {
            long next = offset + held * BLOCK;
            if ((spins == 0 || isFree(next)) && tryLock(next)) {
                held++;
            } else if (++spins < MOST_SPINS) {
                Thread.onSpinWait();
            } else {
                unlock(offset, held);
                return false;
            }
        }
        return true;
    }

    void unlock(long offset, int count) {
        for (int i = 0; i < count; i++) {
            unlock(offset + i * BLOCK);
        }
    }

    public void unlock(long offset) {
        unlock(locks, offset);
    }

    public static void unlock(MemorySegment locks, long offset) {
        // Release: the next holder must see what this one wrote.
        WORD.setRelease(locks, stripe(offset), 0);
    }

    /** Returns whether {@link #tryLock} is worth calling, without taking the line from the holder. */
    public boolean isFree(long offset) {
        return (int) WORD.getOpaque(locks, stripe(offset)) == 0;
    }

    private static long stripe(long offset) {
        return ((offset >>> BLOCK_SHIFT) & (COUNT - 1)) * SPACING;
    }
}
