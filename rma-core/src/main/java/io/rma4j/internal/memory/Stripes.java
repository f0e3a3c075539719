package io.rma4j.internal.memory;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;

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

    /** The size of all the locks. Small memory needs only its first {@link #bytesFor}. */
    public static final int BYTES = COUNT * SPACING;

    // Two views of the locks.
    private final ByteBuffer locks;
    private final LongBuffer longs;

    /** Uses the start of zeroed native memory. */
    public Stripes(MemorySegment locks) {
        this.locks = SharedWords.view(locks);
        this.longs = this.locks.asLongBuffer();
    }

    /** Returns the size of the locks for memory of the given size. */
    public static int bytesFor(long guarded) {
        return (int) Math.min(COUNT, (guarded >>> BLOCK_SHIFT) + 1) * SPACING;
    }

    /** Returns the bit that stands for an offset's stripe in a set of them. */
    public static int bit(long offset) {
        return 1 << stripe(offset);
    }

    /** Tries to lock the stripe that guards an offset in the window. */
    public boolean tryLock(long offset) {
        return tryLock(locks, offset);
    }

    /** Returns what the static {@code tryLock} takes. A caller that keeps it spares a load before each atomic instruction. */
    public ByteBuffer words() {
        return locks;
    }

    /** Returns what the static {@code unlock} takes. */
    public LongBuffer longs() {
        return longs;
    }

    public static boolean tryLock(ByteBuffer words, long offset) {
        return SharedWords.compareAndSet(words, stripe(offset) * SPACING, 0, 1);
    }

    /** Returns how many stripes guard the bytes from one offset to another, both included. */
    public static int countBetween(long lowest, long highest) {
        return (int) Math.min(COUNT, (highest >>> BLOCK_SHIFT) - (lowest >>> BLOCK_SHIFT) + 1);
    }

    /** Tries to lock several stripes from an offset on: all or none. It waits for each for a bounded time only. */
    boolean tryLockRange(long offset, int count) {
        for (int held = 0, spins = 0; held < count; ) {
            long next = offset + held * BLOCK;
            if ((spins == 0 || isFree(next)) && tryLock(next)) {
                held++;
            } else if (++spins < MOST_SPINS) {
                Thread.onSpinWait();
            } else {
                unlockRange(offset, held);
                return false;
            }
        }
        return true;
    }

    void unlockRange(long offset, int count) {
        for (int i = 0; i < count; i++) {
            unlock(offset + i * BLOCK);
        }
    }

    public void unlock(long offset) {
        unlock(longs, offset);
    }

    public static void unlock(LongBuffer words, long offset) {
        // Release: the next holder must see what this one wrote.
        SharedWords.setRelease(words, stripe(offset) * SPACING, 0);
    }

    /** Tries to lock a set of {@link #bit}s, and returns those that it has locked. */
    public int tryLockAll(int bits) {
        int held = 0;
        for (int left = bits; left != 0; left &= left - 1) {
            held |= tryLock(Integer.numberOfTrailingZeros(left) * BLOCK) ? Integer.lowestOneBit(left) : 0;
        }
        return held;
    }

    /** Unlocks a set of {@link #bit}s. */
    public void unlockAll(int bits) {
        for (int left = bits; left != 0; left &= left - 1) {
            unlock(Integer.numberOfTrailingZeros(left) * BLOCK);
        }
    }

    /** Returns whether {@link #tryLock} is worth calling, without taking the line from the holder. */
    public boolean isFree(long offset) {
        return SharedWords.getAcquire(longs, stripe(offset) * SPACING) == 0;
    }

    private static int stripe(long offset) {
        return (int) (offset >>> BLOCK_SHIFT) & (COUNT - 1);
    }
}
